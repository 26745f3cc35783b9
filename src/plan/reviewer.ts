import { Chain, type ChainInput } from "./chain.js";
import { parseReview } from "./parse.js";
import REVIEWER from "./prompts/reviewer.md";
import type { Plan, RunContext } from "./types.js";

export class Reviewer extends Chain<Plan | undefined> {
  constructor(input: Partial<ChainInput<Plan | undefined>> = {}) {
    super({ prompt: REVIEWER, outputParser: { parse: parseReview }, ...input });
  }

  /** Undefined keeps the steps not yet run, other steps replace them, and an answer ends the plan. */
  review(context: RunContext, rejection?: string): Promise<Plan | undefined> {
    return this.call(context, { rejection });
  }
}
