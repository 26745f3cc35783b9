import { createControl } from "./control.js";
import { createDeployments } from "./deployments.js";
import { createJournal } from "./journal.js";
import { createMailboxes } from "./mail.js";
import { createRegistry } from "./registry.js";
import { createSpending } from "./spending.js";
import { migrate } from "./sql/migrations.js";
import { SqliteEngine } from "./sqlite/engine.js";
import type { Store } from "./types.js";

export { databaseFolder } from "./sqlite/files.js";

export interface StoreOptions {
  dataFolder: string;
  /** PostgreSQL, in place of SQLite in `dataFolder`. */
  databaseUrl?: string;
  /** Hears when the database is away, and when it is back. */
  onNotice?: (text: string) => void;
}

/** Opens the store, creating or upgrading its schema if need be. */
export async function openStore<Event extends { type: string }>(options: StoreOptions): Promise<Store<Event>> {
  const engine = new SqliteEngine(options.dataFolder, options.onNotice);
  await migrate(engine);
  return {
    agents: createRegistry(engine),
    journal: createJournal(engine),
    spending: createSpending(engine),
    mail: createMailboxes(engine),
    control: createControl(engine),
    deployments: createDeployments(engine),
    watch: (topic, listener) => engine.watch(topic, listener),
    close: () => engine.close(),
  };
}
