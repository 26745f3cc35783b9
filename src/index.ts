import type { RunResult } from "./agent/agent.js";
import type { AgentEvent } from "./agent/events.js";
import type { Protection } from "./agent/protection.js";
import { UsageError } from "./base/errors.js";
import type { AgentInput } from "./config/agent-file.js";
import { loadEnvironment } from "./config/environment.js";
import { runTarget } from "./team/run-target.js";

export type { RunResult } from "./agent/agent.js";
export type { AgentEvent, EndStatus } from "./agent/events.js";
export type { ApprovalRequest, Verdict } from "./agent/protection.js";
export { NaisysError, UsageError } from "./base/errors.js";
export type { AgentInput } from "./config/agent-file.js";

export interface RunAgentOptions {
  task?: string;
  /** In place of `shellModel`. */
  model?: string;
  /** In place of `workingDirectory`. */
  cwd?: string;
  maxTurns?: number;
  timeoutSeconds?: number;
  /** Starts the job anew, though it could be resumed. */
  fresh?: boolean;
  /** Aborting ends the run with the status `stopped`. The job can be resumed. */
  signal?: AbortSignal;
  /** If it throws, the run stops and rejects with that error. */
  onEvent?: (event: AgentEvent) => void;
  /** Answers for `commandProtection: manual`. */
  approve?: Protection;
  /** In place of `process.env`. The `.env` files are read as the command line reads them. */
  variables?: Record<string, string | undefined>;
}

/**
 * Runs an agent unattended: one from a file, a folder of them, or one given as the keys of an agent file.
 * It rejects with a `UsageError` for wrong configuration; every other ending is a status of the result.
 */
export async function runAgent(agent: string | AgentInput, options: RunAgentOptions = {}): Promise<RunResult> {
  for (const limit of ["maxTurns", "timeoutSeconds"] as const) {
    if (!((options[limit] ?? 1) > 0)) throw new UsageError(`${limit} is ${options[limit]}. Give a number above 0.`);
  }
  const environment = loadEnvironment({ variables: options.variables ?? process.env, cwd: process.cwd() });
  for (const notice of environment.notices) process.emitWarning(notice);
  // Thrown into a model's stream, the listener's error would pass for a broken reply, and be retried at a cost.
  const listenerFailed = new AbortController();
  const onEvent = (event: AgentEvent): void => {
    try {
      options.onEvent?.(event);
    } catch (error) {
      listenerFailed.abort(error);
    }
  };
  const { refusal: _refusal, ...result } = await runTarget(agent, {
    ...options,
    environment,
    signal: AbortSignal.any([listenerFailed.signal, ...(options.signal ? [options.signal] : [])]),
    onEvent,
    onStoreNotice: (text) => process.emitWarning(text),
  });
  listenerFailed.signal.throwIfAborted();
  return result;
}
