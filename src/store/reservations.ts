import { charge } from "./charges.js";
import { announce, living, lock, type Steps } from "./sql/engine.js";
import { query } from "./sql/query.js";
import type { Tables } from "./sql/tables.js";
import type { Settlement } from "./types.js";

type Row = Tables["reservations"];
export type OpenCall = Pick<Row, "account" | "id" | "holder" | "amount">;

const OPEN_CALL = ["account", "id", "holder", "amount"] as const;

export const insertReservation = query(
  (db, { account, id, holder, lease, account_name, agent_name, model, purpose, amount }: Row) =>
    db
      .insertInto("reservations")
      .values({ account, id, holder, lease, account_name, agent_name, model, purpose, amount }),
);

export const selectOpen = query((db, { account }: { account: string }) =>
  db.selectFrom("reservations").select(OPEN_CALL).where("account", "=", account),
);

export const selectAllOpen = query((db) => db.selectFrom("reservations").select(OPEN_CALL).orderBy("account"));

export const selectOpenOfLease = query((db, { lease }: { lease: string }) =>
  db.selectFrom("reservations").select(OPEN_CALL).where("lease", "=", lease).orderBy("account"),
);

const deleteReservation = query((db, { account, id }: Pick<Row, "account" | "id">) =>
  db.deleteFrom("reservations").where("account", "=", account).where("id", "=", id).returningAll(),
);

export const lockAccount = (account: string): Steps<void> => lock(`account ${account}`);

/** Closes a reservation. One that is closed already, as after its holder was evicted, stays as it was counted. */
export function* settle(call: Pick<Row, "account" | "id">, settlement: Settlement, now: number): Steps<void> {
  yield* lockAccount(call.account);
  const [open] = yield* deleteReservation(call);
  if (!open) return;
  if (settlement.state === "billed") yield* charge({ ...open, amount: settlement.amount }, now, settlement.usage);
  if (settlement.state === "unknown") yield* charge(open, now);
  yield* announce({ kind: "ledger" });
}

/** Counts calls that nobody will settle at their reservations. */
export function* writeOff(calls: OpenCall[], now: number): Steps<void> {
  for (const call of calls) yield* settle(call, { state: "unknown" }, now);
}

/** Those whose process has died. */
export function* orphansAmong(calls: OpenCall[]): Steps<OpenCall[]> {
  const alive = yield* living(calls);
  return calls.filter(({ holder }) => !alive.has(holder));
}
