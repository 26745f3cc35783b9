import { sql } from "kysely";
import { spentBy } from "./charges.js";
import { StoredLedger } from "./ledger.js";
import { type OpenCall, orphansAmong, selectAllOpen, selectOpen, writeOff } from "./reservations.js";
import type { Engine, Work } from "./sql/engine.js";
import { query } from "./sql/query.js";
import { keyOf } from "./sql/tables.js";
import type { Spending } from "./types.js";

const selectTotals = query((db, { everyone, key }: { everyone: number; key: string }) =>
  db
    .selectFrom("spend_totals")
    .select([
      "account_name as account",
      "agent_name as agent",
      "model",
      "purpose",
      "calls",
      "amount",
      "unknown_calls as unknownCalls",
      "unknown_amount as unknownAmount",
      "input_tokens as inputTokens",
      "cached_input_tokens as cachedInputTokens",
      "cache_write_tokens as cacheWriteTokens",
      "output_tokens as outputTokens",
    ])
    .where((eb) => eb.or([eb(eb.val(everyone), "=", sql.lit(1)), eb("account", "=", key), eb("agent", "=", key)]))
    .orderBy("spend_totals.account")
    .orderBy("spend_totals.agent")
    .orderBy("model")
    .orderBy("purpose"),
);

const selectSpenders = query((db) => db.selectFrom("spend_totals").select(["agent", "agent_name"]).distinct());

const selectBuckets = query((db, { since, bucketMs }: { since: number; bucketMs: number }) =>
  db
    .selectFrom("charges")
    .select(["agent", sql<number>`time - time % ${bucketMs}`.as("bucket"), sql<number>`sum(amount)`.as("amount")])
    // Naming the accounts lets the primary key skip all that is older.
    .where("account", "in", db.selectFrom("spend_totals").select("account"))
    .where("time", ">=", since)
    .groupBy(["bucket", "agent"])
    .orderBy("bucket")
    .orderBy("agent"),
);

export function createSpending(engine: Engine): Spending {
  /** So that what a crash left open shows without waiting for the agent's next run. */
  async function writeOffOrphans(select: Work<OpenCall[]>): Promise<void> {
    const orphans = await engine.read(function* () {
      return yield* orphansAmong(yield* select());
    });
    if (orphans.length) await engine.write(() => writeOff(orphans, engine.now()));
  }

  return {
    ledger: (account) => new StoredLedger(engine, account),

    async spent(name, windowMs) {
      const account = keyOf(name);
      await writeOffOrphans(() => selectOpen({ account }));
      return engine.read(() => spentBy(account, engine.now(), windowMs));
    },

    async report(agent) {
      await writeOffOrphans(() => selectAllOpen({}));
      return engine.read(() => selectTotals({ everyone: Number(agent === undefined), key: keyOf(agent ?? "") }));
    },

    timeline: (range) =>
      engine.read(function* () {
        const buckets = yield* selectBuckets(range);
        const names = new Map((yield* selectSpenders({})).map(({ agent, agent_name }) => [agent, agent_name]));
        return buckets.map(({ agent, bucket, amount }) => ({ agent: names.get(agent) ?? agent, time: bucket, amount }));
      }),
  };
}
