import { createHash } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { AgentStore } from "../../agent/events.js";
import { NaisysError } from "../../base/errors.js";
import { oneLine, printable } from "../../base/text.js";
import { sleep, within } from "../../base/time.js";
import type { Topic } from "../../store/types.js";
import { type AgentOverview, overview } from "../status.js";
import type { AgentView, Snapshot } from "./protocol.js";

const TOPICS: Topic[] = [
  { kind: "journal" },
  { kind: "ledger" },
  { kind: "deployments" },
  { kind: "inbox", agent: "admin" },
];
/** Nothing announces a killed runner, a spend window moving on, or mail to an agent that is not running. */
const RECHECK_MS = 5000;
const PATIENCE_MS = 5000;
const LEAST_REST_MS = 150;
/** Resting this many times as long as a reading took keeps a huge, busy team to a fraction of a core. */
const REST_FACTOR = 5;
const TASK_LENGTH_MAX = 300;

/** The state of all agents, read once for however many pages ask, and only while one does. */
export class Snapshots {
  private latest?: Promise<Snapshot>;
  private reading = false;
  private changed = false;
  private readAt = 0;
  private restMs = 0;
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly unwatchers: (() => void)[];

  constructor(private readonly store: AgentStore) {
    this.unwatchers = TOPICS.map((topic) =>
      store.watch(topic, () => {
        this.changed = true;
        this.changes.emit("change");
      }),
    );
  }

  /** Waits until the state differs from that version. */
  async after(version: string | undefined, signal: AbortSignal): Promise<Snapshot> {
    for (;;) {
      const reading = this.current();
      // The store waits out an outage, and meanwhile the page must not pass for live.
      if (!(await within(this.restMs + PATIENCE_MS, signal, () => reading))) {
        throw new NaisysError("The database does not answer, so this is the last known state.");
      }
      const snapshot = await reading;
      if (snapshot.version !== version) return snapshot;
      if (!this.changed) await within(RECHECK_MS, signal, (stop) => once(this.changes, "change", { signal: stop }));
      signal.throwIfAborted();
    }
  }

  close(): void {
    for (const unwatch of this.unwatchers) unwatch();
  }

  private current(): Promise<Snapshot> {
    const stale = this.changed || performance.now() - this.readAt > RECHECK_MS / 2;
    if (!this.latest || (stale && !this.reading)) this.latest = this.refresh();
    return this.latest;
  }

  private async refresh(): Promise<Snapshot> {
    this.reading = true;
    await sleep(this.readAt + this.restMs - performance.now());
    this.changed = false;
    const start = performance.now();
    try {
      return await readSnapshot(this.store);
    } finally {
      this.readAt = performance.now();
      this.restMs = Math.min(RECHECK_MS, Math.max(LEAST_REST_MS, (this.readAt - start) * REST_FACTOR));
      this.reading = false;
    }
  }
}

async function readSnapshot(store: AgentStore): Promise<Snapshot> {
  const [{ agents, totalDollars }, heads, [mail]] = await Promise.all([
    overview(store),
    store.journal.heads(),
    store.mail.find({ limit: 1 }),
  ]);
  const state = {
    agents: agents.map((agent) => toView(agent, heads.get(agent.username) ?? 0)),
    totalDollars,
    lastMail: mail?.id ?? 0,
  };
  return { ...state, version: createHash("sha256").update(JSON.stringify(state)).digest("base64url") };
}

function toView(agent: AgentOverview, head: number): AgentView {
  const { username, lead, depth, state, tokens, tokenMax, spentDollars, spendLimitDollars, spendLimitHours } = agent;
  return {
    username,
    title: printable(agent.title),
    task: printable(oneLine(agent.task ?? "", TASK_LENGTH_MAX)),
    lead,
    depth,
    state,
    running: agent.holder !== undefined,
    wanted: agent.wanted,
    note: agent.note && printable(agent.note),
    host: agent.lastHost,
    lastCommand: printable(agent.lastCommand),
    tokens,
    tokenMax,
    spentDollars,
    spendLimitDollars,
    spendLimitHours,
    head,
  };
}
