// The library entry `naisys/plan`.
import { Agent as Engine } from "./plan/agent.js";
import type { AgentOptions } from "./plan/settings.js";

/** Plans and executes. Keys and endpoints come from `process.env`, unless `variables` is given. */
export class Agent extends Engine {
  constructor(options: AgentOptions = {}) {
    super({ ...options, variables: options.variables ?? process.env });
  }
}

export { SpendLimitError } from "./agent/gate.js";
export { Chain, type ChainInput, type ChainRequest, type OutputParser } from "./plan/chain.js";
export { AskUser, Conversation } from "./plan/default-tools.js";
export { InvalidPlanError } from "./plan/errors.js";
export { Executor, type ExecutorInput } from "./plan/executor.js";
export { Planner } from "./plan/planner.js";
export { PromptTemplate } from "./plan/prompt-template.js";
export { Reviewer } from "./plan/reviewer.js";
export type { ToolSchema } from "./plan/schema.js";
export type { AgentOptions, RunOptions } from "./plan/settings.js";
export { StructuredTool, type StructuredToolInput, type ToolContext } from "./plan/tool.js";
export type * from "./plan/types.js";
