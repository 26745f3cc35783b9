import { EventEmitter, once } from "node:events";
import { type AgentStore, type JournalEvent, publish } from "../../agent/events.js";
import { findAgent } from "../../commands/llmail/directory.js";
import type { Entry } from "../../store/types.js";
import { printJson, progressPrinter } from "../run/progress.js";
import { catchTermination } from "../signals.js";
import { withStore } from "../with-store.js";
import type { LogFlags } from "./define.js";

export function logs(agent: string | undefined, { follow, events, json }: LogFlags): Promise<void> {
  return withStore(async (store) => {
    const only = agent === undefined ? undefined : (await findAgent(store, agent)).username;
    const show = json ? printJson : progressPrinter(only === undefined, process.stdout);
    const print = (entries: Entry<JournalEvent>[]): void => {
      for (const event of entries.flatMap((entry) => publish(entry) ?? [])) show(event);
    };
    const printed = new Map<string, number>();
    if (!follow) return print(await readNew(store, printed, only, events));

    const { signal } = catchTermination();
    const journal = new EventEmitter();
    const unwatch = store.watch({ kind: "journal" }, () => journal.emit("change"));
    for (let limit: number | undefined = events; !signal.aborted; limit = undefined) {
      const changed = once(journal, "change", { signal }).catch(() => {});
      print(await readNew(store, printed, only, limit));
      await changed;
    }
    unwatch();
  });
}

/** The entries after those in `printed`, which it moves on, in order of time. With `limit`, only the latest. */
async function readNew(
  store: AgentStore,
  printed: Map<string, number>,
  only?: string,
  limit?: number,
): Promise<Entry<JournalEvent>[]> {
  let entries: Entry<JournalEvent>[] = [];
  for (const [agent, head] of await store.journal.heads()) {
    const after = printed.get(agent) ?? 0;
    if (head === after || (only !== undefined && agent !== only)) continue;
    printed.set(agent, head);
    const own = await store.journal.read(agent, { after, before: head + 1, limit });
    entries = [...entries, ...own].sort((a, b) => a.time - b.time).slice(limit && -limit);
  }
  return entries;
}
