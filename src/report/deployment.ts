import { stateOf } from "../agent/state.js";
import { localTime } from "../base/time.js";
import { isWanted } from "../store/deployments.js";
import type { AgentRecord, DeploymentSummary } from "../store/types.js";

export interface Standing {
  state: string;
  /** For a deployed agent: whether workers are to run it. */
  wanted?: boolean;
  /** Why a deployed agent is not running, and what comes next. */
  note?: string;
}

/** How an agent stands, which for one that nobody holds depends on its deployment. */
export function standingOf(agent: AgentRecord, deployment?: DeploymentSummary): Standing {
  if (!deployment) return { state: stateOf(agent) };
  const { ending, retryAt = 0, trouble } = deployment.course;
  const wanted = isWanted(deployment);
  if (agent.holder) return { state: agent.state, wanted };
  if (ending) return { state: ending, wanted, note: trouble && `${trouble} Deploy it again to go on.` };
  if (!wanted) return { state: "stopped", wanted };
  if (retryAt > Date.now()) {
    return {
      state: "waiting to retry",
      wanted,
      note: `${trouble} Next try: ${localTime(retryAt)}.`,
    };
  }
  const { hosts } = deployment;
  const needs = hosts.length > 0 ? `It needs a worker labelled ${hosts.join(" or ")}.` : undefined;
  return { state: "waiting for a worker", wanted, note: trouble ?? needs };
}
