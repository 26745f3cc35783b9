import { formatDollars } from "../../base/money.js";
import { oneLine, table } from "../../base/text.js";
import { overview } from "../../report/status.js";
import { withStore } from "../with-store.js";

export function status({ json }: { json?: boolean }): Promise<void> {
  return withStore(async (store) => {
    const { agents } = await overview(store);
    if (json) return JSON.stringify(agents, null, 2);
    if (agents.length === 0) return "No agent has run yet.";
    const rows = agents.map((agent) => [
      `${"  ".repeat(agent.depth)}${agent.username}`,
      agent.state,
      agent.holder ? `${agent.holder.host}:${agent.holder.pid}` : "",
      `${agent.tokens}/${agent.tokenMax}`,
      `${formatDollars(agent.spentDollars)}${agent.lead ? "" : ` of ${formatDollars(agent.spendLimitDollars)}`}`,
      oneLine(agent.task ?? "", 32),
      oneLine(agent.lastCommand, 48),
    ]);
    const notes = agents.flatMap(({ username, note }) => (note ? `${username}: ${oneLine(note, 600)}` : []));
    const heads = ["agent", "state", "runs on", "tokens", "spent", "task", "last command"];
    return [table([heads, ...rows]), notes.join("\n")].filter(Boolean).join("\n\n");
  });
}
