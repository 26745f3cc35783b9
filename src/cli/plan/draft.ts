import type { Masker } from "../../base/secrets.js";
import type { Agent } from "../../plan/agent.js";
import type { RunOptions } from "../../plan/settings.js";
import type { PlanEvent } from "../../plan/types.js";
import { formatPlanFile } from "./plan-file.js";

/** For `--dry-run`: the validated plan as JSON. The run is stopped as soon as it has one. */
export async function draftPlan(agent: Agent, goal: string, options: RunOptions, masker: Masker): Promise<string> {
  const drafted = new Error("There is a plan.");
  const stopAtPlan = (event: PlanEvent): void => {
    if (event.type === "plan" && event.steps.length > 0) throw drafted;
  };
  const { status, message, memory, error } = await agent.run(goal, {}, { ...options, callbacks: [stopAtPlan] });
  if (status !== "completed" && error !== drafted) throw error;
  return formatPlanFile(masker.maskData(memory), status === "completed" ? masker.mask(message) : undefined);
}
