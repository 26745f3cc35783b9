import { NaisysError } from "../base/errors.js";
import type { Nanodollars } from "../base/money.js";

/** Agents' names are matched without regard to case throughout. Times are milliseconds since 1970. */
export interface Store<Event extends { type: string }> {
  readonly agents: Registry<Event>;
  readonly journal: Journal<Event>;
  readonly spending: Spending;
  readonly mail: Mailboxes;
  readonly control: Control;
  readonly deployments: Deployments;
  /** Calls `listener` after a commit on that topic, by any process. It may also be called for nothing. */
  watch(topic: Topic, listener: () => void): () => void;
  close(): Promise<void>;
}

/** `inbox` covers an agent's mail and its control orders. `journal` also covers the list of agents and their status. */
export type Topic =
  { kind: "inbox"; agent: string } | { kind: "journal" } | { kind: "ledger" } | { kind: "deployments" };

export interface AgentProfile {
  username: string;
  title: string;
  /** The agent that created it, for a subagent. */
  lead?: string;
  /** Shared by the agents of one folder. */
  team?: string;
  task?: string;
  tokenMax: number;
  spendLimitDollars: number;
  spendLimitHours?: number;
}

export interface AgentStatus {
  /** Such as `thinking`, `running` or `waiting for mail`; after a run, how it ended. */
  state: string;
  tokens: number;
  lastCommand: string;
}

export interface AgentRecord extends AgentProfile, AgentStatus {
  /** Where it runs. Absent when no live process holds it. */
  holder?: { host: string; pid: number };
  /** Where it last ran. */
  lastHost?: string;
  updatedAt: number;
}

export interface Registry<Event> {
  /** Adds agents or updates their profiles, all or none. The profile of one that is running stays. */
  register(profiles: AgentProfile[]): Promise<void>;
  get(username: string): Promise<AgentRecord | undefined>;
  list(): Promise<AgentRecord[]>;
  /** Takes it off the list. Its journal, mail and spend stay. */
  remove(username: string): Promise<void>;
  /**
   * Registers the agent and becomes its one holder, or throws a `UsageError` that says `already running`.
   * A dead holder blocks nobody, and its open reservations become unknown. `takeOver` evicts even a live one,
   * also from the agent's subagents.
   */
  acquire(profile: AgentProfile, options?: { takeOver?: boolean }): Promise<Lease<Event>>;
}

export class LeaseLostError extends NaisysError {}

export interface Change<Event> {
  events?: Event[];
  status?: Partial<AgentStatus>;
  /** A new limit or task. */
  profile?: Partial<Omit<AgentProfile, "username">>;
  /** Mail and orders that `events` deliver. Marking them in the same transaction makes delivery happen once. */
  deliveredMail?: number[];
  obeyedOrders?: number[];
}

/** The right to act as one agent. Once it is lost, whatever writes or spends through it throws `LeaseLostError`. */
export interface Lease<Event> {
  /** The host where it ran before, if that was another one or, with `takeOver`, another process. */
  readonly movedFrom?: string;
  readonly mail: Mailboxes;
  /** For just before an action outside the database. It asks only if the hold was last seen over a second ago. */
  confirm(): Promise<void>;
  /** Calls `listener` if another process evicts this one. Gives a way to stop listening. */
  onLost(listener: () => void): () => void;
  /** One transaction. Commits are applied in the order of the calls. */
  commit(change: Change<Event>): Promise<Entry<Event>[]>;
  /** This agent's way to spend from `account`, which is the name of its top agent. */
  ledger(account: string): Ledger;
  release(): Promise<void>;
}

export interface Entry<Event> {
  agent: string;
  /** Counts from 1 for each agent, with no gaps. */
  seq: number;
  time: number;
  event: Event;
}

export interface Journal<Event extends { type: string }> {
  /** In order. With `before` or `newest`, `limit` keeps the last entries rather than the first. */
  read(
    agent: string,
    range?: { after?: number; before?: number; newest?: boolean; limit?: number },
  ): Promise<Entry<Event>[]>;
  /** The latest entry of a type, at a cost that does not grow with the journal. */
  last<Type extends Event["type"]>(
    agent: string,
    type: Type,
  ): Promise<Entry<Extract<Event, { type: Type }>> | undefined>;
  /** Each agent's latest `seq`, by username. */
  heads(): Promise<Map<string, number>>;
}

export interface SpendLimit {
  amount: Nanodollars;
  /** Makes the limit a rolling window. */
  windowMs?: number;
}

export interface ReservationRequest {
  model: string;
  purpose: string;
  limit: SpendLimit;
  /** The call's worst case, and the least with which it is still worth making. */
  wanted: Nanodollars;
  least: Nanodollars;
}

export type ReservationAnswer =
  | { state: "granted"; id: number; amount: Nanodollars }
  /** Open reservations stand in the way; ask again after `changed`. */
  | { state: "contended" }
  /** `freesAt`: when a rolling window will next have `least`, if ever. */
  | { state: "exhausted"; spent: Nanodollars; freesAt?: number };

export interface TokenCounts {
  inputTokens: number;
  cachedInputTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
}

export type Settlement =
  | { state: "billed"; amount: Nanodollars; usage: TokenCounts }
  /** Nothing was billed, and no trace is kept. */
  | { state: "free" }
  /** Counts at its reservation. */
  | { state: "unknown" };

/** All that the spending gate knows of storage. `decideReservation` holds the rule that every ledger follows. */
export interface Ledger {
  /** One atomic step. */
  reserve(request: ReservationRequest): Promise<ReservationAnswer>;
  settle(id: number, settlement: Settlement): Promise<void>;
  /** Resolves when a reservation of this account may have closed since the last `contended` answer. */
  changed(signal?: AbortSignal): Promise<void>;
}

export interface SpendRow extends TokenCounts {
  account: string;
  agent: string;
  model: string;
  purpose: string;
  calls: number;
  /** With the unknown calls. */
  amount: Nanodollars;
  unknownCalls: number;
  unknownAmount: Nanodollars;
}

export interface Spending {
  /** A ledger for a spender that holds no lease, such as the assistant. */
  ledger(account: string): Ledger;
  /** What counts against an account's limit, open reservations aside. */
  spent(account: string, windowMs?: number): Promise<Nanodollars>;
  /** By agent, model and purpose. `agent` selects it and all that spend from its account. */
  report(agent?: string): Promise<SpendRow[]>;
  /** Spend by agent in buckets of time, oldest first. */
  timeline(range: { since: number; bucketMs: number }): Promise<{ agent: string; time: number; amount: Nanodollars }[]>;
}

export interface Mail {
  id: number;
  /** The id of the first mail of the conversation. */
  thread: number;
  from: string;
  to: string[];
  subject: string;
  body: string;
  time: number;
}

export interface MailQuery {
  /** Only what this user sent or received. */
  user?: string;
  /** Only what this user received. */
  recipient?: string;
  thread?: number;
  /** Each must occur in the subject or the body, in any letter case. */
  words?: string[];
  beforeId?: number;
  limit: number;
}

export interface Mailboxes {
  /** The caller has checked the recipients. */
  send(mail: Pick<Mail, "from" | "to" | "subject" | "body"> & { thread?: number }): Promise<Mail>;
  get(id: number): Promise<Mail | undefined>;
  /** Oldest first. */
  undelivered(recipient: string, limit: number): Promise<Mail[]>;
  /** For a reader with no journal, such as `admin`. */
  markDelivered(recipient: string, ids: number[]): Promise<void>;
  /** Newest first. `unreadBy` lists the recipients to whom it has not been delivered. */
  find(query: MailQuery): Promise<(Mail & { unreadBy: string[] })[]>;
}

export type Order = { kind: "talk"; text: string } | { kind: "stop" };

/** Steering from another process. `acquire` drops a `stop` that was meant for an earlier holder. */
export interface Control {
  send(agent: string, order: Order): Promise<void>;
  /** Oldest first. */
  pending(agent: string): Promise<(Order & { id: number })[]>;
}

/** What has become of one version of a deployment. */
export interface Course {
  /** Its job is to start anew, though it could be resumed. */
  fresh?: boolean;
  /** The length of its journal when a worker first took this version. */
  startSeq?: number;
  /** How it ended, if it is not to run again. */
  ending?: string;
  /** Runs that failed in a row, and when the next may start. */
  failures?: number;
  retryAt?: number;
  /** Why it is not running, for people. */
  trouble?: string;
}

export interface Deployment {
  name: string;
  /** All that a worker needs to run it. It holds no secret. */
  definition: string;
  /** Labels of the workers that may run it; empty for any. */
  hosts: string[];
  wanted: "running" | "stopped";
  /** Counts from 1, and rises with each `put`. */
  version: number;
  course: Course;
}

export type DeploymentSummary = Omit<Deployment, "definition">;

/** Agents that workers are to run. */
export interface Deployments {
  /** Adds or replaces them, all or none. They are then wanted running. */
  put(deployments: Omit<Deployment, "wanted" | "version">[]): Promise<void>;
  get(name: string): Promise<Deployment | undefined>;
  list(): Promise<DeploymentSummary[]>;
  /** Does nothing if there is no such deployment. */
  stop(name: string): Promise<void>;
  /** Changes its course, unless a later version has replaced it. `change` may be called more than once. */
  note(deployment: Pick<Deployment, "name" | "version">, change: (course: Course) => Course): Promise<void>;
}
