import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type Sqlite from "better-sqlite3";
import { SqliteQueryCompiler } from "kysely";
import { codeOf } from "../../base/errors.js";
import type { Engine, Session, Work } from "../sql/engine.js";
import { Patience } from "../sql/patience.js";
import { type Compiled, compile, type Query } from "../sql/query.js";
import { restoreRows } from "../sql/values.js";
import type { Topic } from "../types.js";
import { Bells } from "./bells.js";
import { type Connection, explain, isBusy, loadDriver } from "./driver.js";
import { databaseFile, databaseFolder } from "./files.js";
import { Holders } from "./holders.js";

/** SQLite waits for a lock by blocking the thread, so longer waits are left to `Patience`. */
const BLOCKING_WAIT_MS = 20;
/** The operating system caches the file already, so SQLite's own cache is kept to 512 KB. */
const SETTINGS = `pragma synchronous = normal; pragma journal_mode = wal; pragma cache_size = -512;
  pragma journal_size_limit = ${16 * 2 ** 20}`;

export class SqliteEngine implements Engine {
  readonly name: string;
  readonly schemaWords: Engine["schemaWords"] = {
    generatedId: "integer primary key autoincrement",
    clustered: "without rowid",
  };
  private readonly db: Connection;
  private readonly holders: Holders;
  private readonly bells: Bells;
  private readonly patience: Patience;
  private readonly prepared = new Map<unknown, Compiled & { statement: Sqlite.Statement }>();
  private announced: Topic[] = [];
  private configured = false;

  private readonly session: Session = {
    run: (query, args) => this.run(query, args),
    // A transaction that writes holds the whole database.
    lock: () => {},
    living: (holders) => new Set(holders.filter((holder) => this.holders.isAlive(holder))),
    announce: (topic) => {
      this.bells.forewarn(topic);
      this.announced.push(topic);
    },
    schemaVersion: () => this.db.pragma("user_version", { simple: true }) as number,
    migrate: (script, version) => void this.db.exec(`${script}; pragma user_version = ${version}`),
  };

  constructor(dataFolder: string, onNotice?: (text: string) => void) {
    const driver = loadDriver();
    const folder = databaseFolder(dataFolder);
    this.name = databaseFile(dataFolder);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      createPrivately(this.name);
      this.db = new driver(this.name, { timeout: BLOCKING_WAIT_MS });
    } catch (error) {
      throw explain(error, this.name);
    }
    this.holders = new Holders(driver, join(folder, "holders"));
    this.bells = new Bells(join(folder, "bells"), onNotice);
    const locked = `Another process, perhaps a suspended one, has locked the database ${this.name}.`;
    this.patience = new Patience((error) => (isBusy(error) ? locked : undefined), onNotice);
  }

  read<Result>(work: Work<Result>): Promise<Result> {
    return this.persist(() => this.perform(work));
  }

  write<Result>(work: Work<Result>, lane?: string): Promise<Result> {
    return this.persist(() => this.transaction(() => this.perform(work)), lane);
  }

  upgrade(work: Work<void>): Promise<void> {
    return this.write(work);
  }

  async holder(): Promise<number> {
    return this.holders.id ?? this.persist(() => this.transaction(() => this.holders.claim()));
  }

  now(): number {
    return Date.now();
  }

  watch(topic: Topic, listener: () => void): () => void {
    return this.bells.listeners.add(topic, listener);
  }

  async close(): Promise<void> {
    this.bells.listeners.close();
    await this.patience.close();
    this.holders.close();
    this.db.close();
  }

  private persist<Result>(attempt: () => Result, lane?: string): Promise<Result> {
    return this.patience.persist(() => {
      try {
        // Even the settings can meet another process's lock.
        if (!this.configured) this.db.exec(SETTINGS);
        this.configured = true;
        return attempt();
      } catch (error) {
        throw explain(error, this.name);
      }
    }, lane);
  }

  private transaction<Result>(body: () => Result): Result {
    this.announced = [];
    // A deferred transaction that reads and then writes fails as busy, whatever the timeout.
    this.db.exec("begin immediate");
    try {
      const result = body();
      this.db.exec("commit");
      for (const topic of this.announced) this.bells.ring(topic);
      return result;
    } finally {
      if (this.db.inTransaction) this.db.exec("rollback");
    }
  }

  private perform<Result>(work: Work<Result>): Result {
    const steps = work();
    let step = steps.next();
    while (!step.done) step = steps.next(step.value(this.session));
    return step.value;
  }

  private run(query: Query, args: object): object[] {
    let prepared = this.prepared.get(query.identity);
    if (!prepared) {
      const compiled = compile(query, new SqliteQueryCompiler());
      prepared = { ...compiled, statement: this.db.prepare(compiled.sql) };
      this.prepared.set(query.identity, prepared);
    }
    const values = prepared.bind(args);
    if (prepared.statement.reader) return restoreRows(prepared.statement.all(values) as Record<string, unknown>[]);
    prepared.statement.run(values);
    return [];
  }
}

/** SQLite gives its other files this one's mode. An existing file is not opened: closing it would drop our locks. */
function createPrivately(file: string): void {
  try {
    writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}
