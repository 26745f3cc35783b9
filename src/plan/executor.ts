import { NaisysError } from "../base/errors.js";
import { withoutReasoning } from "../base/text.js";
import { Chain, type ChainInput } from "./chain.js";
import { parseAction } from "./parse.js";
import EXECUTOR from "./prompts/executor.md";
import SUMMARY from "./prompts/summary.md";
import { findTool } from "./tool.js";
import type { Action, Plan, RunContext, Step } from "./types.js";

export interface ExecutorInput extends ChainInput<Action> {
  /** The system prompt of the final answer. */
  summaryPrompt: string;
}

/** Holds a reply back for as long as all of it may be reasoning. */
function afterReasoning(onText: (delta: string) => void): (delta: string) => void {
  let held: string | undefined = "";
  return (delta) => {
    if (held === undefined) return onText(delta);
    held += delta;
    const answer = withoutReasoning(held);
    if (/^(<\w*)?$/.test(answer)) return;
    onText(held.slice(held.lastIndexOf(answer)));
    held = undefined;
  };
}

/** Judges the steps that have no input, and writes the final answer. */
export class Executor extends Chain<Action> {
  readonly summaryPrompt: string;

  constructor({ summaryPrompt = SUMMARY.trim(), ...input }: Partial<ExecutorInput> = {}) {
    super({ prompt: EXECUTOR, outputParser: { parse: parseAction }, ...input });
    this.summaryPrompt = summaryPrompt;
  }

  decide(step: Step, context: RunContext, rejection?: string): Promise<Action> {
    const tool = findTool(context.tools, step.tool);
    return this.call(context, { request: `Do step ${step.id} now: ${step.text}`, rejection, tools: tool && [tool] });
  }

  /** When no step is left. An override may return more steps, which count as a repair. */
  async conclude(context: RunContext, rejection?: string): Promise<Plan> {
    const { model, purpose, summaryPrompt: system } = this;
    const { message, stop } = await context.complete({
      model,
      purpose,
      system,
      text: [context.describe(), rejection].filter(Boolean).join("\n\n"),
      onText: context.onText && afterReasoning(context.onText),
    });
    const answer = withoutReasoning(message.text);
    if (!answer) throw new NaisysError("The steps are finished, but the model gave no answer. Resume to ask again.");
    if (stop !== "length") return { answer };
    const note = "\n[cut off at the reply's length limit]";
    context.onText?.(note);
    return { answer: answer + note };
  }
}
