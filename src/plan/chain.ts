import { NaisysError } from "../base/errors.js";
import type { Model } from "../model/types.js";
import { describeTools } from "./describe.js";
import { InvalidPlanError } from "./errors.js";
import { PromptTemplate } from "./prompt-template.js";
import FORMAT from "./prompts/format.md";
import type { StructuredTool } from "./tool.js";
import type { Callback, RunContext } from "./types.js";

/** Some chat templates write the opening tag themselves. */
const LEADING_REASONING = /^\s*<(think|thinking|reasoning)>[^]*?(<\/\1>|$)|^[^]*?\n<\/think>/i;

export interface OutputParser<Output> {
  /** Throws `InvalidPlanError` to have the model try again. */
  parse(text: string): Output | Promise<Output>;
  /** A second try asks for structured output of this shape. The first leaves it out, which is cheaper. */
  jsonSchema?: Record<string, unknown>;
}

export interface ChainRequest {
  /** What to do now. */
  request?: string;
  /** The model's last try, and what was wrong with it. */
  rejection?: string;
  /** In place of the chain's. */
  tools?: readonly StructuredTool[];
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

  /** Shows the model the run so far and the request, and parses its reply. */
  async call(
    context: RunContext,
    { request, rejection, tools = this.tools ?? context.tools }: ChainRequest = {},
  ): Promise<Output> {
    const { message, stop } = await context.complete({
      model: this.model,
      purpose: this.purpose,
      system: this.prompt.format({ tools: await describeTools(tools), format: FORMAT.trim() }).trim(),
      text: [context.describe(), request, rejection].filter(Boolean).join("\n\n"),
      jsonSchema: rejection === undefined ? undefined : this.outputParser.jsonSchema,
    });
    if (stop === "refusal") throw new NaisysError(`The model refused. ${message.text}`.trim());
    if (stop === "length") throw new InvalidPlanError("The reply was cut off at its length limit. Write less.");
    // A plan may hold reasoning tags as data, so only the reasoning that comes first is taken off.
    return this.outputParser.parse(message.text.replace(LEADING_REASONING, "").trim());
  }
}
