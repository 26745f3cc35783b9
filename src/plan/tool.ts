import { UsageError } from "../base/errors.js";
import { parseJson } from "../base/text.js";
import { InvalidPlanError } from "./errors.js";
import { mapStrings, referencesIn, replaceReferences, type Results } from "./references.js";
import { canDescribe, describeIssues, jsonSchemaOf, type OutputOf, pathOf, type ToolSchema } from "./schema.js";
import type { Step } from "./types.js";

export interface ToolContext {
  step: Step;
  /** Aborts when the run is cancelled. */
  signal: AbortSignal;
  /** Whether a later step takes the result as `{{id}}`. */
  referenced: boolean;
}

export interface StructuredToolInput<Schema extends ToolSchema = ToolSchema> {
  name: string;
  description: string;
  schema: Schema;
  /** What it returns is the step's result: a string as it is, anything else as JSON. What it throws fails the step. */
  func: (input: OutputOf<Schema>, context: ToolContext) => unknown;
  /** The output goes to the caller, and the next prompt becomes the step's result. */
  requiresResponse?: boolean;
  /** After the step, the reviewer keeps or rewrites the rest of the plan. */
  requiresReview?: boolean;
  /** The caller is asked before the tool runs. */
  requiresApproval?: boolean;
  /** The output is the final message, with no summary call. */
  returnDirect?: boolean;
  /** Steps of such tools run one at a time and in order, unless the plan marks them independent. */
  sequential?: boolean;
}

export class StructuredTool<Schema extends ToolSchema = ToolSchema> {
  readonly name: string;
  readonly description: string;
  readonly schema: Schema;
  readonly requiresResponse: boolean;
  readonly requiresReview: boolean;
  readonly requiresApproval: boolean;
  readonly returnDirect: boolean;
  readonly sequential: boolean;
  readonly #func: (input: never, context: ToolContext) => unknown;
  #jsonSchema?: Promise<Record<string, unknown>>;

  constructor(fields: StructuredToolInput<Schema>) {
    if (!fields.name || typeof fields.func !== "function") throw new UsageError("A tool needs a name and a func.");
    if (!canDescribe(fields.schema)) {
      throw new UsageError(
        `The schema of the tool "${fields.name}" must be from zod 3.24 or later, as z.object({}) is.`,
      );
    }
    this.name = fields.name;
    this.description = fields.description;
    this.schema = fields.schema;
    this.requiresResponse = fields.requiresResponse ?? false;
    this.requiresReview = fields.requiresReview ?? false;
    this.requiresApproval = fields.requiresApproval ?? false;
    this.returnDirect = fields.returnDirect ?? false;
    this.sequential = fields.sequential ?? false;
    this.#func = fields.func;
  }

  /** Runs the tool on input that the schema has accepted. */
  func(input: OutputOf<Schema>, context: ToolContext): unknown {
    return this.#func(input as never, context);
  }

  jsonSchema(): Promise<Record<string, unknown>> {
    return (this.#jsonSchema ??= jsonSchemaOf(this.schema));
  }

  /** What is wrong with planned input, as far as can be told before the results that it refers to exist. */
  async check(input: Record<string, unknown>): Promise<string | undefined> {
    const open = (path: PropertyKey[]): boolean =>
      referencesIn(path.reduce<unknown>((value, key) => Object(value)[key], input)).length > 0;
    try {
      const { issues = [] } = await this.schema["~standard"].validate(input);
      return describeIssues(issues.filter((issue) => !open(pathOf(issue)))) || undefined;
    } catch {
      // A transform may throw on a placeholder. If it throws on the real input too, the step fails then.
      return undefined;
    }
  }

  /** Puts results in place of `{{id}}`, and validates. Where the schema wants no string, a result is read as JSON. */
  async prepare(
    input: Record<string, unknown>,
    results: Results,
  ): Promise<{ filled: unknown; value: OutputOf<Schema> }> {
    const { validate } = this.schema["~standard"];
    let filled = mapStrings(input, (text) => this.fill(text, results));
    let verdict = await validate(filled);
    if (verdict.issues) {
      const refused = verdict.issues.map((issue) => pathOf(issue).map(String));
      filled = mapStrings(input, (text, path) => {
        const value = this.fill(text, results);
        const isRefused = refused.some((start) => start.every((key, index) => key === path[index]));
        return isRefused && referencesIn(text).length ? (parseJson(value) ?? value) : value;
      });
      verdict = await validate(filled);
    }
    if (verdict.issues) throw new InvalidPlanError(`Bad input for ${this.name}: ${describeIssues(verdict.issues)}`);
    return { filled, value: verdict.value };
  }

  /** How results enter one string of the input. A tool that runs code overrides this to keep them data. */
  protected fill(text: string, results: Results): string {
    return replaceReferences(text, (id) => results.get(id));
  }
}

/** Models write `ask_user` for `Ask User`. */
export function findTool(tools: readonly StructuredTool[], name: string | undefined): StructuredTool | undefined {
  const loose = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, "");
  if (name === undefined) return undefined;
  return tools.find((tool) => tool.name === name) ?? tools.find((tool) => loose(tool.name) === loose(name));
}

export function unknownTool(tools: readonly StructuredTool[], name: string): string {
  return `There is no tool "${name}". The tools are: ${tools.map((tool) => tool.name).join(", ")}.`;
}
