import type { Environment } from "../config/types.js";
import { openStore } from "../store/open.js";
import type { AgentStore, JournalEvent } from "./events.js";

/** The store that the environment names. `onNotice` hears when PostgreSQL goes away and comes back. */
export function openAgentStore(
  { dataFolder, variables }: Environment,
  onNotice?: (text: string) => void,
): Promise<AgentStore> {
  return openStore<JournalEvent>({ dataFolder, databaseUrl: variables.NAISYS_DATABASE_URL, onNotice });
}
