import { NaisysError } from "../base/errors.js";
import { withoutReasoning } from "../base/text.js";
import type { Model } from "../model/types.js";
import { describeTools } from "./describe.js";
import { InvalidPlanError } from "./errors.js";
import { PromptTemplate } from "./prompt-template.js";
import FORMAT from "./prompts/format.md";
import type { StructuredTool } from "./tool.js";
import type { Callback, RunContext } from "./types.js";

export interface OutputParser<Output> {
  /** Throws `InvalidPlanError` to have the model try again. */
  parse(text: string): Output | Promise<Output>;
}

export interface ChainInput<Output> {
  /** The agent's, if absent. */
  model?: string | Model;
  /** The system prompt. `{tools}` is the list of tools, and `{format}` teaches the plan's JSON. */
  prompt: string | PromptTemplate;
  outputParser: OutputParser<Output>;
  /** Those that the model is told of. The agent's, if absent. */
  tools?: readonly StructuredTool[];
  callbacks?: readonly Callback[];
  /** Its heading in `naisys cost`. */
  purpose?: string;
}

/** A model, a prompt, an output parser, tools and callbacks. */
export class Chain<Output> {
  readonly model?: string | Model;
  readonly prompt: PromptTemplate;
  readonly outputParser: OutputParser<Output>;
  readonly tools?: readonly StructuredTool[];
  readonly callbacks: readonly Callback[];
  readonly purpose: string;

  constructor({ model, prompt, outputParser, tools, callbacks = [], purpose = "plan" }: ChainInput<Output>) {
    this.model = model;
    this.prompt = typeof prompt === "string" ? new PromptTemplate(prompt) : prompt;
    this.outputParser = outputParser;
    this.tools = tools;
    this.callbacks = callbacks;
    this.purpose = purpose;
  }

  /** Shows the model the run so far, then `requests`, and parses its reply. */
  async call(
    context: RunContext,
    requests: readonly (string | undefined)[] = [],
    tools: readonly StructuredTool[] = this.tools ?? context.tools,
  ): Promise<Output> {
    const { message, stop } = await context.complete({
      model: this.model,
      purpose: this.purpose,
      system: this.prompt.format({ tools: await describeTools(tools), format: FORMAT.trim() }).trim(),
      text: [context.describe(), ...requests].filter(Boolean).join("\n\n").trim(),
    });
    if (stop === "refusal") throw new NaisysError(`The model refused. ${message.text}`.trim());
    if (stop === "length") throw new InvalidPlanError("The reply was cut off at its length limit. Write less.");
    // JSON may hold reasoning tags as data, so only those before it are taken off.
    const hasReasoning = /^[^{]*<\/?(think|thinking|reasoning)>/i.test(message.text);
    return this.outputParser.parse(hasReasoning ? withoutReasoning(message.text) : message.text.trim());
  }
}
