import { toSpendLimit } from "../agent/budget.js";
import type { AgentStore } from "../agent/events.js";
import { toDollars } from "../base/money.js";
import type { AgentRecord } from "../store/types.js";
import { type Standing, standingOf } from "./deployment.js";

export interface AgentOverview extends AgentRecord, Standing {
  /** 0 for a top agent, 1 for its subagents, and so on. */
  depth: number;
  /** For a top agent, what counts against its limit; for a subagent, its own part. */
  spentDollars: number;
}

/** Every agent as it stands, each followed by its subagents. */
export async function overview(store: AgentStore): Promise<AgentOverview[]> {
  const [agents, spending, deployments] = await Promise.all([
    store.agents.list(),
    store.spending.report(),
    store.deployments.list(),
  ]);
  const deployed = new Map(deployments.map((deployment) => [deployment.name.toLowerCase(), deployment]));
  const ownSpend = new Map<string, number>();
  for (const { agent, amount } of spending) ownSpend.set(agent, (ownSpend.get(agent) ?? 0) + amount);
  const childrenOf = new Map<string | undefined, AgentRecord[]>();
  for (const agent of agents) {
    const lead = agent.lead?.toLowerCase();
    childrenOf.set(lead, [...(childrenOf.get(lead) ?? []), agent]);
  }

  const rows: AgentOverview[] = [];
  const add = async (lead: string | undefined, depth: number): Promise<void> => {
    for (const agent of childrenOf.get(lead) ?? []) {
      const { username } = agent;
      const spent = lead
        ? (ownSpend.get(username) ?? 0)
        : await store.spending.spent(username, toSpendLimit(agent).windowMs);
      const standing = standingOf(agent, deployed.get(username.toLowerCase()));
      rows.push({ ...agent, ...standing, depth, spentDollars: toDollars(spent) });
      await add(username.toLowerCase(), depth + 1);
    }
  };
  await add(undefined, 0);
  return rows;
}
