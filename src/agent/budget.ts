import { type Nanodollars, toNanodollars } from "../base/money.js";
import type { AgentSettings } from "../config/types.js";
import type { SpendLimit } from "../store/types.js";

export type LimitSettings = Pick<AgentSettings, "spendLimitDollars" | "spendLimitHours">;

export function toSpendLimit({ spendLimitDollars, spendLimitHours }: LimitSettings): SpendLimit {
  const windowMs = spendLimitHours === undefined ? undefined : Math.round(spendLimitHours * 3_600_000);
  return { amount: toNanodollars(spendLimitDollars), windowMs };
}

/** Whose money an agent spends, and how much it and its descendants have spent in this run. */
export class Budget {
  spent: Nanodollars = 0;

  constructor(
    /** The top agent's name, and its limit, which all its descendants share. */
    readonly account: { name: string; limit: LimitSettings },
    private readonly lead?: Budget,
  ) {}

  forChild(): Budget {
    return new Budget(this.account, this);
  }

  count(amount: Nanodollars): void {
    this.spent += amount;
    this.lead?.count(amount);
  }
}
