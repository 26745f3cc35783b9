import { hostname } from "node:os";
import { UsageError } from "../base/errors.js";
import { deleteStops } from "./control.js";
import { lockAgent, StoredLease } from "./lease.js";
import { selectOpenOfLease, writeOff } from "./reservations.js";
import { announce, type Engine, living, type Steps } from "./sql/engine.js";
import { query } from "./sql/query.js";
import { keyOf } from "./sql/tables.js";
import type { AgentProfile, AgentRecord, AgentStatus, Registry } from "./types.js";

type Place = { holder: number | null; host: string | null; pid: number | null };
type Row = Place & AgentStatus & { profile: string; updatedAt: number };

const RECORD = [
  "profile",
  "holder",
  "host",
  "pid",
  "state",
  "tokens",
  "last_command as lastCommand",
  "updated_at as updatedAt",
] as const;

const selectRecord = query((db, { key }: { key: string }) =>
  db.selectFrom("agents").innerJoin("profiles", "agent", "key").select(RECORD).where("key", "=", key),
);

const selectRecords = query((db) =>
  db.selectFrom("agents").innerJoin("profiles", "agent", "key").select(RECORD).orderBy("key"),
);

const selectPlace = query((db, { key }: { key: string }) =>
  db.selectFrom("agents").select(["holder", "host", "pid"]).where("key", "=", key),
);

const upsertAgent = query((db, { key, username, now }: { key: string; username: string; now: number }) =>
  db
    .insertInto("agents")
    .values({ key, username, updated_at: now })
    .onConflict((conflict) => conflict.column("key").doUpdateSet({ username })),
);

const upsertProfile = query((db, { key, profile }: { key: string; profile: string }) =>
  db
    .insertInto("profiles")
    .values({ agent: key, profile })
    .onConflict((conflict) => conflict.column("agent").doUpdateSet({ profile })),
);

const deleteProfile = query((db, { key }: { key: string }) => db.deleteFrom("profiles").where("agent", "=", key));

const selectHeldBy = query((db, { holder }: { holder: number }) =>
  db.selectFrom("agents").innerJoin("profiles", "agent", "key").select(["key", "profile"]).where("holder", "=", holder),
);

const dropHold = query((db, { key, holder }: { key: string; holder: number }) =>
  db
    .updateTable("agents")
    .set((eb) => ({ holder: null, epoch: eb("epoch", "+", 1) }))
    .where("key", "=", key)
    .where("holder", "=", holder),
);

const takeHold = query((db, { key, holder, host, pid, now }: Place & { key: string; now: number }) =>
  db
    .updateTable("agents")
    .set((eb) => ({ holder, host, pid, epoch: eb("epoch", "+", 1), updated_at: now }))
    .where("key", "=", key)
    .returning("epoch"),
);

function* toRecords(select: Steps<Row[]>): Steps<AgentRecord[]> {
  const rows = yield* select;
  const alive = yield* living(rows);
  return rows.map(({ profile, holder, host, pid, ...status }) => ({
    ...(JSON.parse(profile) as AgentProfile),
    ...status,
    ...(host !== null && { lastHost: host }),
    ...(host !== null && pid !== null && alive.has(holder) && { holder: { host, pid } }),
  }));
}

/** Locks an agent, and tells where it last ran and whether it still does. */
function* locate(key: string): Steps<Partial<Place> & { running: boolean }> {
  yield* lockAgent(key);
  const places = yield* selectPlace({ key });
  return { ...places[0], running: (yield* living(places)).size > 0 };
}

/** Takes an agent and all its descendants from a holder that may still live, and wakes it to that. */
function* evict(top: string, holder: number): Steps<void> {
  const held = (yield* selectHeldBy({ holder })).map(({ key, profile }) => ({
    key,
    lead: keyOf((JSON.parse(profile) as AgentProfile).lead ?? ""),
  }));
  const family = new Set([top]);
  for (const key of family) {
    yield* lockAgent(key);
    yield* dropHold({ key, holder });
    yield* announce({ kind: "inbox", agent: key });
    for (const child of held) if (child.lead === key) family.add(child.key);
  }
}

function* enrol(profile: AgentProfile, now: number): Steps<void> {
  const key = keyOf(profile.username);
  yield* upsertAgent({ key, username: profile.username, now });
  yield* upsertProfile({ key, profile: JSON.stringify(profile) });
}

export function createRegistry<Event extends { type: string }>(engine: Engine): Registry<Event> {
  return {
    register: (profiles) =>
      engine.write(function* () {
        const byKey = new Map(profiles.map((profile) => [keyOf(profile.username), profile]));
        for (const [key, profile] of [...byKey].sort(([a], [b]) => (a < b ? -1 : 1))) {
          if (!(yield* locate(key)).running) yield* enrol(profile, engine.now());
        }
        yield* announce({ kind: "journal" });
      }),

    get: async (username) => (await engine.read(() => toRecords(selectRecord({ key: keyOf(username) }))))[0],

    list: () => engine.read(() => toRecords(selectRecords({}))),

    remove: (username) =>
      engine.write(function* () {
        yield* deleteProfile({ key: keyOf(username) });
        yield* announce({ kind: "journal" });
      }),

    async acquire(profile, { takeOver = false } = {}) {
      const { username } = profile;
      const key = keyOf(username);
      const here = { holder: await engine.holder(), host: hostname(), pid: process.pid };
      return engine.write(function* () {
        const { running, holder, host, pid } = yield* locate(key);
        if (running && !takeOver) {
          throw new UsageError(
            `${username} is already running (process ${pid} on ${host}). End it with \`naisys stop ${username}\`.`,
          );
        }
        if (takeOver && holder) yield* evict(key, holder);
        const now = engine.now();
        yield* enrol(profile, now);
        const [{ epoch }] = (yield* takeHold({ key, ...here, now })) as [{ epoch: number }];
        yield* writeOff(yield* selectOpenOfLease({ lease: key }), now);
        yield* deleteStops({ agent: key });
        yield* announce({ kind: "journal" });
        const moved = host !== here.host || (takeOver && pid !== here.pid);
        return new StoredLease<Event>(engine, username, epoch, (moved && host) || undefined);
      }, key);
    },
  };
}
