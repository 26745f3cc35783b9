import type { Topic } from "../types.js";
import type { Query } from "./query.js";

type Eventually<Value> = Value | Promise<Value>;

/** What a piece of work may ask of the database. SQLite answers at once, PostgreSQL with promises. */
export interface Session {
  run(query: Query, args: object): Eventually<object[]>;
  /** Excludes other transactions that lock this name, until this one ends. */
  lock(name: string): Eventually<void>;
  /** Those of these holders whose process is alive. */
  living(holders: number[]): Eventually<Set<number>>;
  /** Wakes the topic's watchers if the transaction commits. */
  announce(topic: Topic): void;
  schemaVersion(): Eventually<number>;
  migrate(script: string, version: number): Eventually<void>;
}

/**
 * Work on the database is a generator, in which `yield*` stands where `await` would. PostgreSQL awaits each step.
 * SQLite runs them all in one go, so its write lock is never held while other code runs.
 * Work may be run again from its start, so it must change nothing but the database.
 */
export type Steps<Result> = Generator<(session: Session) => unknown, Result, unknown>;

export type Work<Result> = () => Steps<Result>;

/** All that differs between the two databases. Work waits while the database is away. */
export interface Engine {
  /** For messages. It holds no password. */
  readonly name: string;
  /** The words in which migrations differ. */
  readonly schemaWords: { generatedId: string; clustered: string };
  read<Result>(work: Work<Result>): Promise<Result>;
  /** One transaction, applied exactly once. Those in one `lane` are applied in the order of the calls. */
  write<Result>(work: Work<Result>, lane?: string): Promise<Result>;
  /** A transaction that is safe to repeat, and needs no table to exist. */
  upgrade(work: Work<void>): Promise<void>;
  /** A number that stands for this store among the `living` until it closes or its process dies. */
  holder(): Promise<number>;
  /** The time by the clock that all hosts share. */
  now(): number;
  watch(topic: Topic, listener: () => void): () => void;
  close(): Promise<void>;
}

export function* ask<Answer>(step: (session: Session) => Eventually<Answer>): Steps<Answer> {
  return (yield step) as Answer;
}

/** To rule out deadlock, lock agents before accounts, and several of a kind in sorted order. */
export const lock = (name: string): Steps<void> => ask((session) => session.lock(name));

export const announce = (topic: Topic): Steps<void> => ask((session) => session.announce(topic));

export function* living(rows: { holder: number | null }[]): Steps<Set<number | null>> {
  const holders = [...new Set(rows.flatMap(({ holder }) => holder ?? []))];
  return holders.length ? yield* ask((session) => session.living(holders)) : new Set();
}
