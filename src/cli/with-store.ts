import type { AgentStore } from "../agent/events.js";
import { openAgentStore } from "../agent/store.js";
import type { Environment } from "../config/types.js";
import { cliEnvironment } from "./environment.js";
import { print, printNotice } from "./stdio.js";

/** Opens the store for one command, and prints the text that the command gives. */
export async function withStore(
  command: (store: AgentStore, environment: Environment) => Promise<string | void>,
  environment: Environment = cliEnvironment(),
): Promise<void> {
  const store = await openAgentStore(environment, printNotice);
  try {
    const text = await command(store, environment);
    if (text) print(text);
  } finally {
    await store.close();
  }
}
