import { findAgent } from "../../commands/llmail/directory.js";
import { costData, costReport } from "../../report/cost.js";
import { withStore } from "../with-store.js";

export function cost(agent: string | undefined, { json }: { json?: boolean }): Promise<void> {
  return withStore(async (store) => {
    // `naisys ask` and `naisys plan` spend under names that are no agent's.
    if (agent !== undefined && (await store.spending.report(agent)).length === 0) await findAgent(store, agent);
    return json ? JSON.stringify(await costData(store, agent), null, 2) : costReport(store, agent);
  });
}
