import { toSpendLimit } from "../agent/budget.js";
import type { AgentStore } from "../agent/events.js";
import { type Nanodollars, toDollars } from "../base/money.js";
import type { AgentRecord, SpendRow } from "../store/types.js";
import { type Standing, standingOf } from "./deployment.js";

export interface AgentOverview extends AgentRecord, Standing {
  /** 0 for a top agent, 1 for its subagents, and so on. */
  depth: number;
  /** For a top agent, what counts against its limit; for a subagent, its own part. */
  spentDollars: number;
}

/** Every agent as it stands, each followed by its subagents. Those that are running come first. */
export async function overview(store: AgentStore): Promise<{ agents: AgentOverview[]; totalDollars: number }> {
  const [records, spending, deployments] = await Promise.all([
    store.agents.list(),
    store.spending.report(),
    store.deployments.list(),
  ]);
  const deployed = new Map(deployments.map((deployment) => [deployment.name.toLowerCase(), deployment]));
  const [byAgent, byAccount] = [sumsBy(spending, "agent"), sumsBy(spending, "account")];
  const spentBy = async (agent: AgentRecord): Promise<Nanodollars> => {
    const { windowMs } = toSpendLimit(agent);
    const inAll = (agent.lead ? byAgent : byAccount).get(agent.username.toLowerCase()) ?? 0;
    return agent.lead || windowMs === undefined ? inAll : store.spending.spent(agent.username, windowMs);
  };

  const childrenOf = new Map<string | undefined, AgentRecord[]>();
  for (const agent of records.toSorted((a, b) => Number(!a.holder) - Number(!b.holder))) {
    const lead = agent.lead?.toLowerCase();
    if (!childrenOf.has(lead)) childrenOf.set(lead, []);
    childrenOf.get(lead)?.push(agent);
  }

  const agents: AgentOverview[] = [];
  const add = async (lead: string | undefined, depth: number): Promise<void> => {
    for (const agent of childrenOf.get(lead) ?? []) {
      const key = agent.username.toLowerCase();
      agents.push({
        ...agent,
        ...standingOf(agent, deployed.get(key)),
        depth,
        spentDollars: toDollars(await spentBy(agent)),
      });
      await add(key, depth + 1);
    }
  };
  await add(undefined, 0);
  return { agents, totalDollars: toDollars(spending.reduce((sum, { amount }) => sum + amount, 0)) };
}

function sumsBy(spending: SpendRow[], name: "agent" | "account"): Map<string, Nanodollars> {
  const sums = new Map<string, Nanodollars>();
  for (const row of spending) {
    const key = row[name].toLowerCase();
    sums.set(key, (sums.get(key) ?? 0) + row.amount);
  }
  return sums;
}
