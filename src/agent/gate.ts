import { EXIT_CODES, NaisysError } from "../base/errors.js";
import { formatDollars, type Nanodollars, toDollars } from "../base/money.js";
import type { Masker } from "../base/secrets.js";
import { localTime, sleep } from "../base/time.js";
import type { ImageModel, ImageRequest, Model, ModelReply, ModelRequest, Usage } from "../model/types.js";
import { ModelError } from "../model/types.js";
import type { Ledger, SpendLimit } from "../store/types.js";
import { inputTokenBound, type KnownInput } from "./input-bound.js";

/** A reply with less room than this could not hold a command, so it is not paid for. */
const LEAST_OUTPUT_TOKENS = 256;
const DEFAULT_RETRIES = 4;
/** Each of these counts at its reservation, so they end sooner than free failures do. */
const BILLED_FAILURES_MAX = 5;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;

export class SpendLimitError extends NaisysError {
  override readonly exitCode: number = EXIT_CODES.spendLimit;
}

export interface GateOptions {
  ledger: Ledger;
  /** Read for each call, so that a person can raise it. */
  limit: () => SpendLimit;
  masker?: Masker;
  /** Sleep until a rolling window frees money, rather than fail. */
  sleepsForWindow?: boolean;
  /** Hears of retries and waits. */
  onNotice?: (text: string) => void;
  /** Hears what each call counted against the limit. */
  onSpend?: (amount: Nanodollars) => void;
}

export interface ModelCall {
  model: Model;
  /** Its heading in `naisys cost`, such as `shell`, `dream` or `web`. */
  purpose: string;
  /** `maxOutputTokens` is lowered to what the money left can pay for. */
  request: ModelRequest;
  /** Keeps the reservation for a long context close to its true size. The messages must be masked already. */
  known?: KnownInput;
  retries?: number;
  /** Called before each attempt. */
  onAttempt?: () => void;
}

interface Purchase<Result> {
  model: Model | ImageModel;
  purpose: string;
  wanted: Nanodollars;
  least: Nanodollars;
  signal?: AbortSignal;
  retries?: number;
  attempt(reserved: Nanodollars): Promise<Result>;
}

export type Paid<Result> = Result & { cost: Nanodollars };

/** Every paid call passes here: reserve the worst case, call, settle, and retry what can succeed. */
export class Gate {
  /** The last reply was cut off for lack of money. */
  private starved = false;

  constructor(private readonly options: GateOptions) {}

  complete({ model, purpose, request, known, retries, onAttempt }: ModelCall): Promise<Paid<ModelReply>> {
    const { system, messages, maxOutputTokens, signal } = request;
    const masked = known ? request : { ...request, ...this.options.masker?.maskData({ system, messages }) };
    const inputTokens = inputTokenBound(masked, known);
    const cached = request.cacheKey !== undefined;
    const worst = (outputTokens: number): Nanodollars => model.worstCost({ inputTokens, outputTokens, cached });
    const attempt = async (reserved: Nanodollars): Promise<ModelReply> => {
      onAttempt?.();
      const affordable = mostWithin(maxOutputTokens, (n) => worst(n) <= reserved);
      const reply = await model.complete({ ...masked, maxOutputTokens: affordable });
      this.starved = reply.stop === "length" && affordable < maxOutputTokens;
      return reply;
    };
    const wanted = worst(maxOutputTokens);
    // A rolling window frees money in small sums, each of which would only buy another cut-off reply.
    const { amount, windowMs } = this.options.limit();
    const enough = this.starved && windowMs !== undefined ? Math.min(wanted, amount) : 0;
    const least = Math.max(enough, worst(Math.min(maxOutputTokens, LEAST_OUTPUT_TOKENS)));
    return this.buy({ model, purpose, wanted, least, signal, retries, attempt });
  }

  generateImage(model: ImageModel, request: ImageRequest): Promise<Paid<{ image: Buffer }>> {
    const masked = { ...request, description: this.options.masker?.mask(request.description) ?? request.description };
    const wanted = model.worstCost(masked);
    const attempt = (): ReturnType<ImageModel["generate"]> => model.generate(masked);
    return this.buy({ model, purpose: "image", wanted, least: wanted, signal: request.signal, attempt });
  }

  private async buy<Result extends { usage?: Usage }>(purchase: Purchase<Result>): Promise<Paid<Result>> {
    const { retries = DEFAULT_RETRIES, signal } = purchase;
    for (let failures = 0, billedFailures = 0; ; failures++) {
      try {
        return await this.attempt(purchase);
      } catch (error) {
        if (!(error instanceof ModelError) || error.kind !== "transient" || failures >= retries) throw error;
        const { mayBeBilled, retryAfterMs = 0 } = error.details;
        if (mayBeBilled && purchase.wanted > 0 && ++billedFailures >= BILLED_FAILURES_MAX) throw error;
        if (retryAfterMs > LONGEST_RETRY_AFTER_MS) throw error;
        const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** failures, LONGEST_BACKOFF_MS) * (1 + Math.random() / 4);
        const waitMs = Math.max(backoffMs, retryAfterMs);
        this.options.onNotice?.(
          `${error.message} Retry ${failures + 1} of ${retries} in ${(waitMs / 1000).toFixed(1)} s.`,
        );
        await sleep(waitMs, signal);
      }
    }
  }

  private async attempt<Result extends { usage?: Usage }>(purchase: Purchase<Result>): Promise<Paid<Result>> {
    const { ledger, onSpend } = this.options;
    const { id, amount } = await this.reserve(purchase);
    let sent = false;
    let result: Result;
    try {
      purchase.signal?.throwIfAborted();
      sent = true;
      result = await purchase.attempt(amount);
    } catch (error) {
      const mayBeBilled = error instanceof ModelError ? error.details.mayBeBilled : sent;
      await ledger.settle(id, { state: mayBeBilled ? "unknown" : "free" });
      if (mayBeBilled) onSpend?.(amount);
      throw error;
    }
    const { usage } = result;
    const cost = usage ? purchase.model.cost(usage) : amount;
    await ledger.settle(id, usage ? { state: "billed", amount: cost, usage } : { state: "unknown" });
    onSpend?.(cost);
    return { ...result, cost };
  }

  private async reserve(purchase: Purchase<unknown>): Promise<{ id: number; amount: Nanodollars }> {
    const { model, purpose, wanted, least, signal } = purchase;
    const { ledger, sleepsForWindow, onNotice } = this.options;
    for (;;) {
      signal?.throwIfAborted();
      const limit = this.options.limit();
      const answer = await ledger.reserve({ model: model.name, purpose, limit, wanted, least });
      if (answer.state === "granted") return answer;
      if (answer.state === "contended") {
        await ledger.changed(signal);
        continue;
      }
      const [spent, allowed, needed] = [answer.spent, limit.amount, least].map((amount) =>
        formatDollars(toDollars(amount)),
      );
      const shortage = `Spend limit reached: ${spent} of ${allowed} is spent, and the next call could cost ${needed}.`;
      if (!sleepsForWindow || answer.freesAt === undefined) {
        throw new SpendLimitError(`${shortage} Raise spendLimitDollars to go on.`);
      }
      onNotice?.(`${shortage} Sleeping until ${localTime(answer.freesAt)}.`);
      await sleep(answer.freesAt - Date.now() + 1, signal);
    }
  }
}

/** The largest whole number up to `most` that `fits`, where every smaller one fits too. */
function mostWithin(most: number, fits: (count: number) => boolean): number {
  if (fits(most)) return most;
  let low = 0;
  for (let high = most; high - low > 1; ) {
    const middle = Math.floor((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle;
  }
  return low;
}
