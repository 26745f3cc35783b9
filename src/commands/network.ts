import type { AgentServices } from "../agent/builtin.js";
import { codeOf, messageOf } from "../base/errors.js";

/** Built-in commands connect from the runner, so with the sandbox's network off they must not connect at all. */
export function requireNetwork(agent: AgentServices): void {
  if (agent.sandbox?.network !== false) return;
  throw new Error(
    "The sandbox has no network (sandbox.network is false). A server that you started inside it is out of this command's reach too: use curl for that.",
  );
}

/** Why a request failed. The message of `fetch` says only that it did, and that of several failed addresses is empty. */
export function reasonOf(error: unknown): string {
  const { cause } = error as Error;
  return cause ? reasonOf(cause) : messageOf(error) || (codeOf(error) ?? "no answer");
}
