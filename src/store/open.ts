import { existsSync } from "node:fs";
import { UsageError } from "../base/errors.js";
import { createControl } from "./control.js";
import { createDeployments } from "./deployments.js";
import { createJournal } from "./journal.js";
import { createMailboxes } from "./mail.js";
import { createRegistry } from "./registry.js";
import { createSpending } from "./spending.js";
import type { Engine } from "./sql/engine.js";
import { migrate } from "./sql/migrations.js";
import { SqliteEngine } from "./sqlite/engine.js";
import { databaseFile } from "./sqlite/files.js";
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
  const engine = await connect(options);
  try {
    await migrate(engine);
  } catch (error) {
    await engine.close();
    throw error;
  }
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

async function connect({ dataFolder, databaseUrl, onNotice }: StoreOptions): Promise<Engine> {
  if (!databaseUrl) return new SqliteEngine(dataFolder, onNotice);
  const { PostgresEngine } = await import("./postgres/engine.js");
  return new PostgresEngine(databaseUrl, onNotice);
}

/** Copies a SQLite installation whole into an empty PostgreSQL database, and tells how many rows each table had. */
export async function copyStore(dataFolder: string, databaseUrl: string): Promise<Record<string, number>> {
  const file = databaseFile(dataFolder);
  if (!existsSync(file)) throw new UsageError(`There is no database at ${file} to copy. Check NAISYS_FOLDER.`);
  const { copyTables } = await import("./postgres/copy.js");
  await (await openStore({ dataFolder, databaseUrl })).close();
  const source = await openStore({ dataFolder });
  try {
    // Counts what crashed agents left open.
    await source.spending.report();
    return await copyTables(file, databaseUrl, source.agents);
  } finally {
    await source.close();
  }
}
