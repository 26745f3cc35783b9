import type { AgentStore } from "../agent/events.js";
import { formatDollars, toDollars, toNanodollars } from "../base/money.js";
import { toSpendLimit } from "../agent/budget.js";
import { table } from "../base/text.js";
import type { SpendRow } from "../store/types.js";

const total = (rows: SpendRow[], key: "amount" | "unknownAmount" | "unknownCalls"): number =>
  rows.reduce((sum, row) => sum + row[key], 0);

const dollars = (amount: number): string => formatDollars(toDollars(amount));

/** Spend by agent, model and purpose, for `--json`. */
export async function costData(store: AgentStore, agent?: string): Promise<object> {
  const rows = await store.spending.report(agent);
  return {
    totalDollars: toDollars(total(rows, "amount")),
    unknownDollars: toDollars(total(rows, "unknownAmount")),
    rows: rows.map(({ amount, unknownAmount, ...row }) => ({
      ...row,
      dollars: toDollars(amount),
      unknownDollars: toDollars(unknownAmount),
    })),
  };
}

/** The same as a table. For one agent it says what is left of its limit. */
export async function costReport(store: AgentStore, agent?: string): Promise<string> {
  const rows = await store.spending.report(agent);
  const cells = rows.map((row) => [
    row.agent,
    row.model,
    row.purpose,
    row.calls,
    row.inputTokens,
    row.cachedInputTokens,
    row.outputTokens,
    dollars(row.amount),
  ]);
  const unknownCalls = total(rows, "unknownCalls");
  const lines = [
    rows.length > 0 && table([["agent", "model", "purpose", "calls", "input", "cached", "output", "cost"], ...cells]),
    `Total: ${dollars(total(rows, "amount"))}`,
    unknownCalls > 0 &&
      `Of that, ${dollars(total(rows, "unknownAmount"))} is for ${unknownCalls} with an unknown outcome, counted at their worst case.`,
  ];
  const record = agent === undefined ? undefined : await store.agents.get(agent);
  if (record && !record.lead) {
    const spent = await store.spending.spent(record.username, toSpendLimit(record).windowMs);
    const window = record.spendLimitHours === undefined ? "" : ` in any ${record.spendLimitHours} hours`;
    const left = Math.max(0, toNanodollars(record.spendLimitDollars) - spent);
    lines.push(`Limit: ${formatDollars(record.spendLimitDollars)}${window}, of which ${dollars(left)} is left`);
  }
  return lines.filter(Boolean).join("\n");
}
