import type { Model, ModelReply } from "../model/types.js";
import type { StructuredTool } from "./tool.js";

export interface Step {
  id: string;
  /** What the step is for, in words. */
  text: string;
  /** Absent when the executor is to choose. */
  tool?: string;
  /** `{{id}}` in a string stands for that step's result. Absent when it needs judgement. */
  input?: Record<string, unknown>;
  after?: string[];
  /** Lets a step of a `sequential` tool run beside its independent neighbours. */
  independent?: boolean;
}

export type Plan = { steps: Step[] } | { answer: string };

export const STEP_STATES = [
  "pending",
  "needsApproval",
  "running",
  /** It began, and how it ended is unknown. */
  "interrupted",
  /** Its `result` is the question. */
  "needsResponse",
  "done",
  /** Its `result` says why. */
  "failed",
  /** A repair or a review left it out. */
  "dropped",
] as const;

export interface StepRecord extends Step {
  state: (typeof STEP_STATES)[number];
  /** The ids that must be done first. */
  needs: string[];
  result?: string;
  approved?: boolean;
  /** What must follow this step before another starts. */
  due?: "review" | "repair";
}

export interface Turn {
  role: "user" | "assistant";
  text: string;
}

/** All the state of a plan, as plain JSON. */
export interface Memory {
  version: 1;
  planComplete: boolean;
  goal: string;
  /** What was said before the goal. */
  conversation: Turn[];
  /** What the user has said since, other than answers to steps. */
  remarks: string[];
  /** Absent until there is a plan. No step comes before one that it needs. */
  steps?: StepRecord[];
  /** The step to which the next prompt replies. */
  asking?: string;
  reviewDue?: boolean;
  /** On this plan, over all its runs. */
  spentDollars: number;
}

export type Status =
  "completed" | "needsResponse" | "needsApproval" | "failed" | "cancelled" | "spendLimit" | "stepLimit";

export interface AgentResponse {
  status: Status;
  /** The answer, the question, or why the run stopped. */
  message: string;
  memory: Memory;
  /** What stopped the run. */
  error?: unknown;
}

export type PlanEvent =
  /** `steps` is the whole plan as it now stands, finished work included. */
  | { type: "plan"; reason: "start" | "repair" | "review" | "more"; steps: StepRecord[] }
  | { type: "stepStart"; step: StepRecord }
  | { type: "stepResult"; step: StepRecord }
  | { type: "notice"; text: string };

export type Callback = (event: PlanEvent) => unknown;

export interface ModelQuestion {
  /** The agent's, if absent. */
  model?: string | Model;
  /** Its heading in `naisys cost`. */
  purpose: string;
  system: string;
  text: string;
  /** Asks for structured output, where the provider takes this schema. */
  jsonSchema?: Record<string, unknown>;
  onText?: (delta: string) => void;
}

/** What a chain knows of the run that calls it. Chains keep no state, so one serves many runs at once. */
export interface RunContext {
  readonly memory: Readonly<Memory>;
  readonly tools: readonly StructuredTool[];
  readonly signal: AbortSignal;
  /** How many more times the plan may be repaired or extended. */
  readonly repairsLeft: number;
  /** Takes the final answer as it is written. */
  readonly onText?: (delta: string) => void;
  /** The conversation, the goal and every step with its result, cut to fit a prompt. */
  describe(): string;
  /** One model call, through the spending gate. */
  complete(question: ModelQuestion): Promise<ModelReply>;
}

/** The executor's judgement of one step: a tool call, or the step's result where it needs no tool. */
export type Action = { tool: string; input: Record<string, unknown> } | { answer: string };
