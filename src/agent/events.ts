import type { AssistantMessage, ToolCall, Usage } from "../model/types.js";
import type { Outcome, ShellState } from "../shell/types.js";
import type { Store } from "../store/types.js";

/** How a run ended. Each has an exit code. */
export const END_STATUSES = [
  "completed",
  "failed",
  "spend-limit",
  "turn-limit",
  "time-limit",
  "stuck",
  "stopped",
] as const;

export type EndStatus = (typeof END_STATUSES)[number];

export interface Ending {
  status: EndStatus;
  /** The argument of `completetask`; otherwise the cause and its remedy. */
  result: string;
}

/** What people and programs are shown: the console, `--json`, the logs, the dashboard and the library. */
export type PublicEvent =
  /** A new context begins. `text` opens it: the task, and after the first session the hand-over. */
  | { type: "session"; number: number; model: string; text: string }
  /** Text that enters the context. `from` is `runner`, `admin`, or a mail's sender. */
  | { type: "message"; kind: "notice" | "talk" | "mail"; from: string; text: string }
  /** The model answered. `text` is its thinking aloud; its commands follow as `command` events. */
  | { type: "reply"; model: string; text: string; usage?: Usage; costDollars: number }
  /** About to run, or to be typed to the running program (`input`). `prompt` is what the model saw before it. */
  | { type: "command"; by: "model" | "runner"; command: string; input?: true; prompt: string }
  /** `text` is the output and its status line, as the model sees them. No `outcome`: nothing ran. */
  | { type: "output"; text: string; outcome?: Outcome }
  /** For people only, such as a retry. It is not in the context. */
  | { type: "notice"; level: "info" | "error"; text: string }
  /** `costDollars`: what this run spent, with its subagents. */
  | ({ type: "result"; costDollars: number; turns: number } & Ending);

/** What only resuming needs. */
export type PrivateEvent =
  | { type: "job"; file?: string; cwd: string; task?: string }
  /** The job completed. It is not resumed, unless the model went on with it at the console. */
  | { type: "finished" }
  | { type: "shell"; state: ShellState }
  | { type: "memo"; values: Record<string, unknown> };

/** What a built-in command asked for. It is stored with the command's output, so a crash does not lose it. */
export type Effect = { kind: "endSession"; note: string } | { kind: "complete"; result: string };

/** What a public event carries besides, so that the context can be rebuilt from the journal. */
export interface ContextFields {
  /** On `session`. `handOver` is the part of its text that a failed dream must pass on. */
  system?: string;
  handOver?: string;
  /** On `session`: the command that is still running from the last one, and the replies that the job has had. */
  program?: string;
  turn?: number;
  /** On `reply`. */
  calls?: ToolCall[];
  native?: AssistantMessage["native"];
  /** On `output`. `prompt` follows the text. */
  answers?: Pick<ToolCall, "id" | "name">;
  prompt?: string;
  /** On `output`, or on a `message` when it was asked for at the debug prompt. */
  effect?: Effect;
  /** On a `message` which says that the model's program is no more. */
  programEnded?: true;
}

/** One entry of the journal. All text in it is masked, and nothing in it was typed at the debug prompt but `talk`. */
export type JournalEvent = (PublicEvent & { context?: ContextFields }) | PrivateEvent;

export type AgentStore = Store<JournalEvent>;

/** Heard as it happens, and never stored. */
export type LiveEvent =
  /** A model call has begun; any `text` of an earlier attempt is void. */
  { type: "thinking" } | { type: "text"; text: string };

/** `time` is in ISO 8601 form. */
export type Stamped<Event> = Event & { agent: string; time: string };

/** `lead` is set on the events of a subagent. */
export type AgentEvent = Stamped<PublicEvent | LiveEvent> & { lead?: string };

/** The public form of a journal entry, if it has one. */
export function publish(entry: { agent: string; time: number; event: JournalEvent }): Stamped<PublicEvent> | undefined {
  const { agent, time, event } = entry;
  if (event.type === "job" || event.type === "finished" || event.type === "shell" || event.type === "memo") return;
  const { context: _context, ...shown } = event;
  return { ...shown, agent, time: new Date(time).toISOString() };
}
