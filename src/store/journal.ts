import type { Engine, Steps } from "./sql/engine.js";
import { type Builder, query } from "./sql/query.js";
import { keyOf } from "./sql/tables.js";
import type { Entry, Journal } from "./types.js";

type Range = { agent: string; after: number; before: number; limit: number };
type Row = { agent: string; seq: number; time: number; event: string };

const insertEvent = query((db, { agent, seq, time, type, event }: Row & { type: string }) =>
  db.insertInto("events").values({ agent, seq, time, type, event }),
);

// oxlint-disable-next-line typescript/explicit-function-return-type -- kysely infers it
const entriesOf = (db: Builder, agent: string) =>
  db
    .selectFrom("events")
    .innerJoin("agents", "agents.key", "events.agent")
    .select(["username as agent", "seq", "time", "event"])
    .where("events.agent", "=", agent);

const selectRange = (direction: "asc" | "desc"): ((range: Range) => Steps<Row[]>) =>
  query((db, { agent, after, before, limit }: Range) =>
    entriesOf(db, agent).where("seq", ">", after).where("seq", "<", before).orderBy("seq", direction).limit(limit),
  );
const selectFirst = selectRange("asc");
const selectLast = selectRange("desc");

const selectLastOfType = query((db, { agent, type }: { agent: string; type: string }) =>
  entriesOf(db, agent).where("seq", "=", (eb) =>
    eb
      .selectFrom("events")
      .select((inner) => inner.fn.max("seq").as("seq"))
      .where("events.agent", "=", agent)
      .where("type", "=", type),
  ),
);

const selectHeads = query((db) => db.selectFrom("agents").select(["username", "head"]).where("head", ">", 0));

const toEntry = <Event>(row: Row): Entry<Event> => ({ ...row, event: JSON.parse(row.event) as Event });

export function* append(entries: Entry<{ type: string }>[]): Steps<void> {
  for (const { agent, seq, time, event } of entries) {
    yield* insertEvent({ agent: keyOf(agent), seq, time, type: event.type, event: JSON.stringify(event) });
  }
}

export function createJournal<Event extends { type: string }>(engine: Engine): Journal<Event> {
  return {
    async read(agent, { after = 0, before, newest, limit = Infinity } = {}) {
      const range = { agent: keyOf(agent), after, before: before ?? Infinity, limit: Math.max(limit, 0) };
      const fromEnd = newest || before !== undefined;
      const rows = await engine.read(() => (fromEnd ? selectLast : selectFirst)(range));
      return (fromEnd ? rows.reverse() : rows).map(toEntry<Event>);
    },

    async last(agent, type) {
      const [row] = await engine.read(() => selectLastOfType({ agent: keyOf(agent), type }));
      return row && toEntry(row);
    },

    async heads() {
      const rows = await engine.read(() => selectHeads({}));
      return new Map(rows.map(({ username, head }) => [username, head]));
    },
  };
}
