import { messageOf, UsageError } from "../base/errors.js";
import { fill, oneLine, parseObject, withoutReasoning } from "../base/text.js";
import { worstTokens } from "../base/tokens.js";
import type { AgentSettings } from "../config/types.js";
import { type Model, ModelError } from "../model/types.js";
import type { Gate } from "./gate.js";
import { inputLimit } from "./mind.js";
import GUARD_PROMPT from "./prompts/guard.md";

const GUARD_OUTPUT_TOKENS = 2048;
const VERDICT_SCHEMA = {
  type: "object",
  properties: { reason: { type: "string" }, allow: { type: "boolean" } },
  required: ["reason", "allow"],
  additionalProperties: false,
};

export interface ApprovalRequest {
  agent: string;
  command: string;
  cwd: string;
  /** Set when `command` is to be typed to a running program: the command that started it. */
  program?: string;
}

export type Verdict = { allowed: true } | { allowed: false; reason: string };

/** Says whether a command may run. */
export type Protection = (request: ApprovalRequest, signal?: AbortSignal) => Promise<Verdict>;

export interface ProtectionOptions {
  settings: Pick<AgentSettings, "commandProtection" | "guardModel" | "tokenMax" | "replyTokenMax">;
  /** The home comes first. */
  writable: string[];
  gate: Gate;
  model(name: string): Promise<Model>;
  /** The model that stands in for this one just now. */
  inPlaceOf?: (model: Model) => Model;
  /** Asks a person, for `manual`. */
  approve?: Protection;
}

/** The protection that the settings ask for; none for `none`. */
export async function createProtection(options: ProtectionOptions): Promise<Protection | undefined> {
  const { commandProtection, guardModel } = options.settings;
  if (commandProtection === "none") return undefined;
  if (commandProtection === "auto") return guard(await options.model(guardModel), options);
  if (options.approve) return options.approve;
  throw new UsageError(
    "commandProtection is manual, but there is no terminal at which to ask. Run it at a terminal, or use auto or sandbox.",
  );
}

function guard(chosen: Model, { gate, writable, settings, inPlaceOf }: ProtectionOptions): Protection {
  const system = fill(GUARD_PROMPT, { writable: writable.join(", "), home: writable[0] ?? "" });
  return async ({ command, cwd, program }, signal) => {
    const model = inPlaceOf?.(chosen) ?? chosen;
    const action = program === undefined ? { runs: command } : { runningProgram: program, typesIntoIt: command };
    const text = JSON.stringify({ folder: cwd, ...action });
    const limit = inputLimit(model, settings);
    // A verdict on part of a command would be worth nothing.
    if (worstTokens(system + text) > limit) return { allowed: false, reason: "too long for the guard; split it up" };
    const maxOutputTokens = Math.min(settings.replyTokenMax, GUARD_OUTPUT_TOKENS, (model.window ?? Infinity) - limit);
    const messages = [{ role: "user" as const, text }];
    const request = { system, messages, jsonSchema: VERDICT_SCHEMA, maxOutputTokens, signal };
    try {
      const { message, stop } = await gate.complete({ model, purpose: "guard", request });
      return readVerdict(stop === "end" ? message.text : "");
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      return { allowed: false, reason: `the guard could not be asked: ${messageOf(error)}` };
    }
  };
}

/** Anything but a clear yes is a no: the whole answer must be the JSON verdict, fenced or not. */
export function readVerdict(answer: string): Verdict {
  const json = withoutReasoning(answer).replace(/^```(?:json)?([^]*)```$/i, "$1");
  const { allow, reason } = parseObject(json) ?? {};
  if (allow === true) return { allowed: true };
  if (typeof reason === "string") return { allowed: false, reason: oneLine(reason, 400) };
  return { allowed: false, reason: "the guard gave no clear verdict" };
}
