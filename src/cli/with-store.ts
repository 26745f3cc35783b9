import type { AgentStore } from "../agent/events.js";
import { openAgentStore } from "../agent/store.js";
import { printable } from "../base/text.js";
import type { Environment } from "../config/types.js";
import { cliEnvironment } from "./environment.js";

/** Opens the store for one command, and prints the text that the command gives. */
export async function withStore(
  command: (store: AgentStore, environment: Environment) => Promise<string | void>,
  environment: Environment = cliEnvironment(),
): Promise<void> {
  const store = await openAgentStore(environment, (text) => process.stderr.write(`naisys: ${printable(text)}\n`));
  try {
    const text = await command(store, environment);
    if (text) process.stdout.write(`${printable(text)}\n`);
  } finally {
    await store.close();
  }
}
