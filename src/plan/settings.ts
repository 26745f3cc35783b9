import type { Gate } from "../agent/gate.js";
import { UsageError } from "../base/errors.js";
import type { Variables } from "../base/variables.js";
import type { Model, Price, ReasoningEffort } from "../model/types.js";
import { AskUser, Conversation } from "./default-tools.js";
import { Executor } from "./executor.js";
import { Planner } from "./planner.js";
import { Reviewer } from "./reviewer.js";
import type { StructuredTool } from "./tool.js";
import type { Callback, Memory, Plan } from "./types.js";

export interface Settings {
  planner: Planner;
  executor: Executor;
  reviewer: Reviewer;
  tools: readonly StructuredTool[];
  callbacks: readonly Callback[];
  /** Gets the memory before and after each step, and is awaited. */
  onCheckpoint?: (memory: Memory) => unknown;
  /** Named as in an agent file. */
  model: string | Model;
  /** Takes over when a model stays unavailable. */
  fallbackModel?: string | Model;
  /** Dollars per million tokens, by model name. */
  modelPrices?: Readonly<Record<string, Price>>;
  reasoningEffort?: ReasoningEffort;
  /** Keys and endpoints. */
  variables: Variables;
  /** For one plan, over all its runs. */
  spendLimitDollars: number;
  /** Takes the place of `spendLimitDollars`, for a caller with a ledger of its own. */
  gate?: Gate;
  /** Most steps in one plan, with those of its repairs and reviews. */
  stepMax: number;
  /** Most repairs in one run. */
  repairMax: number;
  /** Most steps running at once. */
  parallelMax: number;
  /** Most tokens in one model reply. */
  replyTokenMax: number;
  /** Most tokens of results in one prompt. `{{id}}` always gives a whole result. */
  resultTokenMax: number;
  /** `report` makes no repair: a faulty or failed step is recorded, the rest go on, and the final answer sees it. */
  onFailure: "repair" | "report";
}

export type AgentOptions = Partial<Settings>;

export interface RunOptions {
  signal?: AbortSignal;
  /** Takes the final answer as it is written. */
  onText?: (delta: string) => void;
  /** For this run alone, after the agent's. */
  callbacks?: readonly Callback[];
  /** In place of the agent's. */
  onCheckpoint?: (memory: Memory) => unknown;
  /** Runs this plan, rather than ask the planner for one. */
  plan?: Plan;
}

const DEFAULT_LIMITS = {
  spendLimitDollars: 1,
  stepMax: 100,
  repairMax: 3,
  parallelMax: 8,
  replyTokenMax: 8192,
  resultTokenMax: 16_000,
};

export function settle(options: AgentOptions): Settings {
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof typeof limits)[]) {
    const value = options[name] ?? limits[name];
    const isMoney = name === "spendLimitDollars";
    const least = isMoney || name === "repairMax" ? 0 : 1;
    if (!(isMoney ? Number.isFinite(value) : Number.isInteger(value)) || value < least) {
      throw new UsageError(`${name} must be a ${isMoney ? "" : "whole "}number of at least ${least}, not ${value}.`);
    }
    limits[name] = value;
  }
  const { planner = new Planner(), executor = new Executor(), reviewer = new Reviewer() } = options;
  const given = options.tools ?? executor.tools ?? planner.tools;
  const tools = given?.length ? given : [new Conversation(), new AskUser()];
  const twin = tools.find((tool, index) => tools.findIndex(({ name }) => name === tool.name) !== index);
  if (twin) throw new UsageError(`Two tools are named "${twin.name}". Give each a name of its own.`);
  const { callbacks = [], model = "auto", variables = {}, onFailure = "repair" } = options;
  return { ...options, ...limits, planner, executor, reviewer, tools, callbacks, model, variables, onFailure };
}
