import { Chain, type ChainInput } from "./chain.js";
import { PLAN_SCHEMA, parsePlan } from "./parse.js";
import PLANNER from "./prompts/planner.md";
import REPAIR from "./prompts/repair.md";
import type { Plan, RunContext } from "./types.js";

/** Writes the plan, and mends it. `rejection` shows the model its last try and what was wrong with it. */
export class Planner extends Chain<Plan> {
  constructor(input: Partial<ChainInput<Plan>> = {}) {
    super({ prompt: PLANNER, outputParser: { parse: parsePlan, jsonSchema: PLAN_SCHEMA }, ...input });
  }

  plan(context: RunContext, rejection?: string): Promise<Plan> {
    return this.call(context, { rejection });
  }

  /** After a step failed. The steps replace those not yet run; an answer gives up. */
  repair(context: RunContext, rejection?: string): Promise<Plan> {
    return this.call(context, { request: REPAIR.trim(), rejection });
  }
}
