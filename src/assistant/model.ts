import { Gate, SpendLimitError } from "../agent/gate.js";
import { UsageError } from "../base/errors.js";
import { formatDollars, toNanodollars } from "../base/money.js";
import type { Environment } from "../config/types.js";
import { isAuto, resolveModel, resolvePrivateModel } from "../model/resolve.js";
import { type Model, type ModelReply, type ModelRequest, NoPriceError, type Price } from "../model/types.js";
import { MemoryLedger } from "../store/memory-ledger.js";

/** The most that one question uses of a model's window. */
export const WINDOW_TOKENS = 16_384;
/** No agent can have this name. */
const ACCOUNT = "(ask)";
const DAY_MS = 86_400_000;
const DAILY_DOLLARS = 1;
/** Someone is waiting. */
const RETRIES = 2;
const PRICE_HINT = "Set NAISYS_ASK_PRICE to the dollars per million tokens of input and output, such as 3,15.";

export class NoPrivateModelError extends UsageError {
  constructor() {
    super(
      "No model was found on your own machines. Start Ollama and pull a model, or set LOCAL_LLM_URL to a private server.\n" +
        "To send questions to a hosted model, name it with --model or NAISYS_ASK_MODEL; `naisys models` lists them.",
    );
  }
}

/** A hosted model only if it is named. `auto` names none. */
export async function chooseModel(
  named: string | undefined,
  { variables, cwd }: Environment,
  onNotice: (text: string) => void,
): Promise<Model | undefined> {
  const name = named ?? variables.NAISYS_ASK_MODEL ?? "auto";
  const settings = { variables, contextTokens: WINDOW_TOKENS, directory: cwd, onNotice };
  if (isAuto(name)) return resolvePrivateModel(settings);
  return resolveModel(name, settings).catch((error: unknown) => {
    // That remedy is for agent files, and the assistant has none.
    if (!(error instanceof NoPriceError)) throw error;
    const given = variables.NAISYS_ASK_PRICE;
    if (given) return resolveModel(name, { ...settings, prices: { [name]: parsePrice(given) } });
    throw new UsageError(
      `No price is known for ${name}, so the daily limit could not hold. Check the name with \`naisys models\`.\n${PRICE_HINT}`,
    );
  });
}

function parsePrice(text: string): Price {
  const [, input, output] = /^\s*(\d*\.?\d+)\s*,\s*(\d*\.?\d+)\s*$/.exec(text) ?? [];
  if (output === undefined) throw new UsageError(`"${text}" is no price. ${PRICE_HINT}`);
  return { input: Number(input), output: Number(output) };
}

export interface Caller {
  complete(request: ModelRequest, onAttempt: () => void): Promise<ModelReply>;
  close(): Promise<void>;
}

/** Calls through the spending gate. The daily limit is shared by all terminals; a free model needs no database. */
export async function openCaller(
  model: Model,
  environment: Environment,
  onNotice: (text: string) => void,
): Promise<Caller> {
  const { variables, masker } = environment;
  const dollars = Number(variables.NAISYS_ASK_DAILY_DOLLARS ?? DAILY_DOLLARS);
  if (!Number.isFinite(dollars) || dollars < 0) {
    throw new UsageError("NAISYS_ASK_DAILY_DOLLARS must be a number of dollars, such as 2.50.");
  }
  const isFree = model.worstCost({ inputTokens: WINDOW_TOKENS, outputTokens: WINDOW_TOKENS, cached: false }) === 0;
  const store = isFree ? undefined : await (await import("../agent/store.js")).openAgentStore(environment, onNotice);
  const ledger = store?.spending.ledger(ACCOUNT) ?? new MemoryLedger();
  const gate = new Gate({
    ledger,
    limit: () => ({ amount: toNanodollars(dollars), windowMs: DAY_MS }),
    masker,
    onNotice,
  });
  return {
    complete: (request, onAttempt) =>
      gate.complete({ model, purpose: "ask", request, retries: RETRIES, onAttempt }).catch((error: unknown) => {
        if (!(error instanceof SpendLimitError)) throw error;
        throw new SpendLimitError(
          `Spend limit reached: this call could pass the assistant's ${formatDollars(dollars)} for 24 hours. ` +
            "Wait, use a local model, or raise NAISYS_ASK_DAILY_DOLLARS.",
        );
      }),
    close: async () => store?.close(),
  };
}
