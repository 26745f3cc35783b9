import { EventEmitter, once } from "node:events";
import { type AgentStore, type PublicEvent, publish, type Stamped } from "../../agent/events.js";
import { findAgent } from "../../commands/llmail/directory.js";
import { printJson, progressPrinter } from "../run/progress.js";
import { catchTermination } from "../signals.js";
import { withStore } from "../with-store.js";
import type { LogFlags } from "./define.js";

type Shown = Stamped<PublicEvent>;
/** The length of each agent's journal. */
type Heads = Map<string, number>;

const byTime = (a: Shown, b: Shown): number => Number(a.time > b.time) - Number(a.time < b.time);

export function logs(agent: string | undefined, { follow, events, json }: LogFlags): Promise<void> {
  return withStore(async (store) => {
    const only = agent === undefined ? undefined : (await findAgent(store, agent)).username;
    const show = json ? printJson : progressPrinter(only === undefined, process.stdout);
    const readHeads = async (): Promise<Heads> =>
      new Map([...(await store.journal.heads())].filter(([name]) => only === undefined || name === only));

    const signal = follow ? catchTermination().signal : undefined;
    let printed = await readHeads();
    for (const event of await latestOfAll(store, printed, events)) show(event);
    if (!signal) return;

    const journal = new EventEmitter();
    const unwatch = store.watch({ kind: "journal" }, () => journal.emit("change"));
    while (!signal.aborted) {
      const changed = once(journal, "change", { signal }).catch(() => {});
      const heads = await readHeads();
      for (const event of await between(store, printed, heads)) show(event);
      printed = heads;
      await changed;
    }
    unwatch();
  });
}

/** It takes the agents from the most recently active on, and stops at one that has nothing late enough. */
async function latestOfAll(store: AgentStore, heads: Heads, count: number): Promise<Shown[]> {
  const updates = new Map((await store.agents.list()).map(({ username, updatedAt }) => [username, updatedAt]));
  const activeAt = (agent: string): number => updates.get(agent) ?? Number.MAX_SAFE_INTEGER;
  let events: Shown[] = [];
  for (const [agent, head] of [...heads].sort(([a], [b]) => activeAt(b) - activeAt(a))) {
    const oldest = events.at(-count);
    if (oldest && Date.parse(oldest.time) >= activeAt(agent)) break;
    events = [...(await latestOf(store, agent, head, count)), ...events].sort(byTime).slice(-count);
  }
  return events;
}

/** Entries that only resuming needs do not count. */
async function latestOf(store: AgentStore, agent: string, head: number, count: number): Promise<Shown[]> {
  let events: Shown[] = [];
  for (let before = head + 1; before > 1 && events.length < count; before -= count) {
    const entries = await store.journal.read(agent, { before, limit: count });
    events = [...entries.flatMap((entry) => publish(entry) ?? []), ...events];
  }
  return events;
}

async function between(store: AgentStore, from: Heads, to: Heads): Promise<Shown[]> {
  const reads = [...to]
    .filter(([agent, head]) => head !== from.get(agent))
    .map(([agent, head]) => store.journal.read(agent, { after: from.get(agent), before: head + 1 }));
  const entries = (await Promise.all(reads)).flat();
  return entries.flatMap((entry) => publish(entry) ?? []).sort(byTime);
}
