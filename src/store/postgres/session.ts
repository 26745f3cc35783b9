import { PostgresQueryCompiler } from "kysely";
import type pg from "pg";
import type { Session, Work } from "../sql/engine.js";
import { type Compiled, compile, type Query } from "../sql/query.js";
import { restoreRows, toStored } from "../sql/values.js";
import type { Topic } from "../types.js";
import type { Server } from "./server.js";

export type Statements = Map<unknown, Compiled & { name: string }>;

/**
 * A restart drops every lock, so for its first seconds a server gives older holders time to come back.
 * A holder's number is the microsecond in which it began.
 */
const LIVING = `
  select holder from unnest($1::bigint[]) as holder
  where holder in (
    select (classid::bigint << 32) | objid::bigint from pg_locks
    where locktype = 'advisory' and mode = 'ShareLock' and granted
  ) or (
    clock_timestamp() < pg_postmaster_start_time() + interval '5 seconds'
    and holder < extract(epoch from pg_postmaster_start_time()) * 1e6
  )`;

/** One piece of work on one connection. */
export class PostgresSession implements Session {
  readonly announced: Topic[] = [];

  constructor(
    private readonly server: Server,
    private readonly client: pg.ClientBase,
    private readonly statements: Statements,
  ) {}

  async perform<Result>(work: Work<Result>): Promise<Result> {
    const steps = work();
    let step = steps.next();
    while (!step.done) step = steps.next(await step.value(this));
    return step.value;
  }

  script<Row>(statements: string): Promise<Row[]> {
    return this.server.script(this.client, statements);
  }

  async run(query: Query, args: object): Promise<object[]> {
    const statement = this.statements.get(query.identity) ?? {
      ...compile(query, new PostgresQueryCompiler()),
      name: `query ${this.statements.size}`,
    };
    this.statements.set(query.identity, statement);
    return restoreRows(await this.prepared(statement.name, statement.sql, statement.bind(args)));
  }

  async lock(name: string): Promise<void> {
    await this.prepared("lock", "select pg_advisory_xact_lock(hashtextextended($1, 0))", [toStored(`naisys ${name}`)]);
  }

  async living(holders: number[]): Promise<Set<number>> {
    return new Set((await this.prepared<{ holder: number }>("living", LIVING, [holders])).map(({ holder }) => holder));
  }

  announce(topic: Topic): void {
    this.announced.push(topic);
  }

  async schemaVersion(): Promise<number> {
    // Read from the catalogue's tables, since its cache may not yet know of another process's migration.
    const tables = await this.script("select from pg_tables where schemaname = 'naisys' and tablename = 'migrations'");
    if (!tables.length) return 0;
    const [row] = await this.script<{ version: number }>("select max(version) as version from naisys.migrations");
    return row?.version ?? 0;
  }

  async migrate(script: string, version: number): Promise<void> {
    // An administrator may have made the schema for a user who has no right to.
    if (!(await this.script("select from pg_namespace where nspname = 'naisys'")).length) {
      await this.script("create schema naisys");
    }
    await this.script(`create table if not exists naisys.migrations (version integer primary key);
      ${script}; insert into migrations values (${version})`);
  }

  private async prepared<Row extends object>(name: string, text: string, values: unknown[]): Promise<Row[]> {
    return (await this.server.call(() => this.client.query<Row>({ name, text, values }))).rows;
  }
}
