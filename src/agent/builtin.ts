import { messageOf } from "../base/errors.js";
import type { Masker } from "../base/secrets.js";
import type { AgentSettings, Environment } from "../config/types.js";
import type { Model } from "../model/types.js";
import type { BuiltinAnswer, BuiltinCall, Sandbox } from "../shell/types.js";
import type { Budget } from "./budget.js";
import type { AgentStore } from "./events.js";
import type { Gate } from "./gate.js";
import type { Inbox } from "./inbox.js";

/** A command on the agent's PATH. */
export interface Builtin {
  name: string;
  /** Its line in the system prompt, where every token is paid for on every turn. */
  summary: string;
  help: string;
  /** How to enable it. When set, it is left out of the system prompt and does not run. */
  disabled?: string;
  /** Resolves to its standard output. What it throws goes to standard error, with status 1. */
  run(call: BuiltinCall): Promise<string>;
  /** Called once the agent is ready, before its first turn. */
  start?(): Promise<void>;
  close?(): Promise<void>;
}

/** What a built-in command may know of its agent and ask of it. */
export interface AgentServices {
  readonly settings: AgentSettings;
  readonly environment: Environment;
  readonly gate: Gate;
  readonly store: AgentStore;
  readonly inbox: Inbox;
  readonly budget: Budget;
  readonly masker: Masker;
  readonly sandbox?: Sandbox;
  /** The variables of its shell, for programs started on its behalf. */
  readonly shellVariables: Readonly<Record<string, string>>;
  /** A model by the name that the agent file gives it. */
  model(name: string): Promise<Model>;
  /** Shows `state` in `naisys status` while `work` lasts. */
  during<Result>(state: string, work: () => Promise<Result>): Promise<Result>;
  /** Keeps a small JSON value for as long as the job lasts, across restarts. */
  remember(key: string, value: unknown): Promise<void>;
  recall(key: string): unknown;
  /** Both take effect when the shell hands control back. */
  endSession(note: string): void;
  completeTask(result: string): void;
}

export type BuiltinFactory = (agent: AgentServices) => Builtin;

const endLine = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

export async function answerCall(builtin: Builtin, call: BuiltinCall): Promise<BuiltinAnswer> {
  const fail = (text: string): BuiltinAnswer => ({
    status: 1,
    stdout: "",
    stderr: endLine(`${builtin.name}: ${text}`),
  });
  if (builtin.disabled) return fail(builtin.disabled);
  const wantsHelp = call.args.length === 1 && ["help", "--help", "-h"].includes(call.args[0] ?? "");
  try {
    return { status: 0, stdout: endLine(wantsHelp ? builtin.help : await builtin.run(call)), stderr: "" };
  } catch (error) {
    return fail(messageOf(error));
  }
}
