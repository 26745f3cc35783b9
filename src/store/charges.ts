import { sql } from "kysely";
import type { Nanodollars } from "../base/money.js";
import type { Steps } from "./sql/engine.js";
import { query } from "./sql/query.js";
import { keyOf, type Tables } from "./sql/tables.js";
import type { TokenCounts } from "./types.js";

const SUMMED = [
  "calls",
  "amount",
  "unknown_calls",
  "unknown_amount",
  "input_tokens",
  "cached_input_tokens",
  "cache_write_tokens",
  "output_tokens",
] as const;
const TOTALS_KEY = ["account", "agent", "model", "purpose"] as const;

const selectLastUntil = query((db, { account, time }: { account: string; time: number }) =>
  db
    .selectFrom("charges")
    .select(["time", "total"])
    .where("account", "=", account)
    .where("time", "<=", time)
    .orderBy("time", "desc")
    .orderBy("total", "desc")
    .limit(sql.lit(1)),
);

const selectFirstReaching = query((db, { account, total }: { account: string; total: number }) =>
  db
    .selectFrom("charges")
    .select("time")
    .where("account", "=", account)
    .where("total", ">=", total)
    .orderBy("total")
    .limit(sql.lit(1)),
);

const insertCharge = query((db, { account, time, total, agent, amount }: Tables["charges"]) =>
  db.insertInto("charges").values({ account, time, total, agent, amount }),
);

const addToTotals = query((db, row: Tables["spend_totals"]) => {
  const columns = [...TOTALS_KEY, "account_name", "agent_name", ...SUMMED] as const;
  const sums = SUMMED.map((column) => [column, sql.raw(`spend_totals.${column} + excluded.${column}`)]);
  return db
    .insertInto("spend_totals")
    .values(Object.fromEntries(columns.map((column) => [column, row[column]])) as typeof row)
    .onConflict((conflict) => conflict.columns(TOTALS_KEY).doUpdateSet(Object.fromEntries(sums)));
});

function* lastUntil(account: string, time: number): Steps<{ time: number; total: Nanodollars }> {
  return (yield* selectLastUntil({ account, time }))[0] ?? { time: 0, total: 0 };
}

/** What an account has spent in all, or in the window that ends `now`. */
export function* spentBy(account: string, now: number, windowMs?: number): Steps<Nanodollars> {
  const expired = windowMs === undefined ? 0 : (yield* lastUntil(account, Math.floor(now - windowMs))).total;
  return (yield* lastUntil(account, Infinity)).total - expired;
}

/** The time of the charge after which the account has spent no more than `amount`. */
export function* startOfLast(account: string, amount: Nanodollars): Steps<number | undefined> {
  const { total } = yield* lastUntil(account, Infinity);
  return (yield* selectFirstReaching({ account, total: total - amount }))[0]?.time;
}

/** Counts a call, whose outcome is unknown if it has no `usage`. The caller holds the account's lock. */
export function* charge(call: Tables["reservations"], now: number, usage?: TokenCounts): Steps<void> {
  const { account, amount } = call;
  const agent = keyOf(call.agent_name);
  if (amount > 0) {
    const last = yield* lastUntil(account, Infinity);
    yield* insertCharge({ account, agent, amount, time: Math.max(now, last.time), total: last.total + amount });
  }
  yield* addToTotals({
    ...call,
    agent,
    calls: 1,
    unknown_calls: usage ? 0 : 1,
    unknown_amount: usage ? 0 : amount,
    input_tokens: usage?.inputTokens ?? 0,
    cached_input_tokens: usage?.cachedInputTokens ?? 0,
    cache_write_tokens: usage?.cacheWriteTokens ?? 0,
    output_tokens: usage?.outputTokens ?? 0,
  });
}
