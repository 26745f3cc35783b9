import {
  type Compilable,
  createQueryId,
  NoopQueryExecutor,
  type OperationNodeSource,
  type QueryCompiler,
  QueryCreator,
  type RootOperationNode,
} from "kysely";
import { ask, type Steps } from "./engine.js";
import type { Tables } from "./tables.js";
import { toStored } from "./values.js";

export type Builder = QueryCreator<Tables>;

export interface Query {
  /** Queries with one identity have the same SQL, which each store compiles and prepares once. */
  identity: unknown;
  build(db: Builder, args: never): OperationNodeSource;
}

export interface Compiled {
  sql: string;
  bind(args: object): unknown[];
}

/** Stands for an argument while a query is compiled. */
class Slot {
  constructor(readonly name: string) {}
}

/**
 * Defines a query. `build` sees placeholders for `args`, so it may pass them on but not look at them.
 * One that is defined anew for each use gives a `shape` that tells its SQL from others'.
 */
export function query<Row, Args extends object = object>(
  build: (db: Builder, args: Args) => Compilable<Row> & OperationNodeSource,
  shape?: string,
): (args: Args) => Steps<Row[]> {
  const definition = { identity: shape ?? build, build };
  return (args) => ask((session) => session.run(definition, args)) as Steps<Row[]>;
}

export function compile(definition: Query, compiler: QueryCompiler): Compiled {
  const slots = new Proxy({}, { get: (_, name: string) => new Slot(name) });
  const built = definition.build(new QueryCreator({ executor: new NoopQueryExecutor() }), slots as never);
  const { sql, parameters } = compiler.compileQuery(built.toOperationNode() as RootOperationNode, createQueryId());
  return {
    sql,
    bind: (args) => parameters.map((value) => toStored(value instanceof Slot ? Reflect.get(args, value.name) : value)),
  };
}
