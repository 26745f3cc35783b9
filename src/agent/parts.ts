import type { Masker } from "../base/secrets.js";
import type { AgentDefinition, AgentSettings, Environment } from "../config/types.js";
import type { Shell } from "../shell/types.js";
import type { AgentProfile } from "../store/types.js";
import type { Budget } from "./budget.js";
import type { AgentServices, BuiltinFactory } from "./builtin.js";
import type { AgentEvent, AgentStore } from "./events.js";
import type { Inbox } from "./inbox.js";
import type { Mind } from "./mind.js";
import type { Operator } from "./operator.js";
import type { Protection } from "./protection.js";
import type { Sessions } from "./sessions.js";
import type { Transcript } from "./transcript.js";

export interface AgentOptions {
  definition: AgentDefinition;
  environment: Environment;
  store: AgentStore;
  builtins: BuiltinFactory[];
  onEvent: (event: AgentEvent) => void;
  /** Called when it has closed, or could not start. */
  onClose(): void;
  task?: string;
  /** Starts the job anew, though it could be resumed. */
  fresh?: boolean;
  /** Asks a person, for `commandProtection: manual`. */
  approve?: Protection;
  /** For a subagent. */
  lead?: { username: string; budget: Budget };
  /** For a member of a folder: its name, and all its agent files. */
  team?: { name: string; files: string[] };
  /** For a worker: evicts a holder that still seems to live, and goes on with the job though its folders differ. */
  takeOver?: boolean;
}

/** A started agent's working parts, which the loop and the debug prompt drive. */
export interface AgentParts {
  definition: AgentDefinition;
  services: AgentServices;
  transcript: Transcript;
  sessions: Sessions;
  mind: Mind;
  operator: Operator;
  inbox: Inbox;
  shell: Shell;
  budget: Budget;
  masker: Masker;
  /** Aborts at `naisys stop`. */
  stopped: AbortSignal;
  /** Ends its subagents and MCP servers. */
  closeBuiltins(): Promise<void>;
  /** Ends those and its shell, and lets it be started again. */
  close(): Promise<void>;
}

export function profileOf(settings: AgentSettings, more: Pick<AgentProfile, "lead" | "team" | "task">): AgentProfile {
  const { username, title, tokenMax, spendLimitDollars, spendLimitHours } = settings;
  return { username, title, tokenMax, spendLimitDollars, spendLimitHours, ...more };
}
