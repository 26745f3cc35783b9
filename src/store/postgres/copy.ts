import type pg from "pg";
import { UsageError } from "../../base/errors.js";
import { type Connection, explain, loadDriver } from "../sqlite/driver.js";
import type { Registry } from "../types.js";
import { Server } from "./server.js";

const BATCH_CHARACTERS = 2_000_000;

/** Copies every table in one transaction. Both schemas are up to date. */
export async function copyTables(
  file: string,
  url: string,
  agents: Pick<Registry<never>, "list">,
): Promise<Record<string, number>> {
  const server = new Server(url);
  const source = new (loadDriver())(file);
  try {
    const client = await server.connect();
    // Nothing can start or change until the copy is done.
    source.exec("begin immediate");
    const running = (await agents.list()).filter(({ holder }) => holder).map(({ username }) => username);
    if (running.length) {
      throw new UsageError(`Still running: ${running.join(", ")}. End them with \`naisys stop\`, then copy again.`);
    }
    return await copyAll(source, server, client);
  } catch (error) {
    throw explain(error, file);
  } finally {
    source.close();
    server.abandon();
  }
}

async function copyAll(source: Connection, server: Server, client: pg.Client): Promise<Record<string, number>> {
  const tables = source
    .prepare("select name from sqlite_schema where type = 'table' and name not like 'sqlite%' and name <> 'receipts'")
    .pluck()
    .all() as string[];
  const anyRow = tables.map((table) => `(select 1 from ${table} limit 1)`).join(" union all ");
  const begin = `begin; set local idle_in_transaction_session_timeout = 0; lock ${tables.join()} in exclusive mode`;
  if ((await server.script(client, `${begin}; ${anyRow}`)).length) {
    throw new UsageError(`The database ${server.name} already holds naisys data. Copy into a new, empty database.`);
  }
  const counts: Record<string, number> = {};
  for (const table of tables) {
    const insert = `insert into ${table} select * from json_populate_recordset(null::${table}, $1)`;
    counts[table] = 0;
    for (const batch of batchesOf(source, table)) {
      await server.call(() => client.query(insert, [`[${batch.join()}]`]));
      counts[table] += batch.length;
    }
  }
  const sequences = source.prepare("select name, seq from sqlite_sequence").raw().all() as [string, number][];
  for (const sequence of sequences) {
    await server.call(() => client.query("select setval(pg_get_serial_sequence($1, 'id'), $2)", sequence));
  }
  await server.script(client, `update agents set holder = null; analyze ${tables.join()}; commit`);
  await client.end();
  return counts;
}

/** A table's rows as JSON. */
function* batchesOf(source: Connection, table: string): Generator<string[]> {
  let batch: string[] = [];
  let characters = 0;
  for (const row of source.prepare(`select * from ${table}`).iterate()) {
    const json = JSON.stringify(row);
    batch.push(json);
    characters += json.length;
    if (characters < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  if (batch.length) yield batch;
}
