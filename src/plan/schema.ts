export interface SchemaIssue {
  readonly message: string;
  readonly path?: ReadonlyArray<PropertyKey | { readonly key: PropertyKey }> | undefined;
}

type Verdict<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: ReadonlyArray<SchemaIssue> };

/** The part of Standard Schema that tools use. Every schema of zod 3.24 or later has it. */
export interface ToolSchema<Output = unknown> {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
    readonly types?: { readonly output: Output } | undefined;
    readonly jsonSchema?: {
      readonly input: (options: {
        target: string;
        libraryOptions?: Record<string, unknown>;
      }) => Record<string, unknown>;
    };
  };
}

export type OutputOf<Schema extends ToolSchema> = NonNullable<Schema["~standard"]["types"]>["output"];

export function canDescribe(schema: ToolSchema | undefined): boolean {
  return schema?.["~standard"]?.vendor === "zod" || schema?.["~standard"]?.jsonSchema !== undefined;
}

/** The JSON Schema of what a model must write. */
export async function jsonSchemaOf(schema: ToolSchema): Promise<Record<string, unknown>> {
  const { $schema: _dialect, ...described } =
    schema["~standard"].jsonSchema?.input({ target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } }) ??
    (await ("_zod" in schema ? import("./converters/zod-mini.js") : import("./converters/zod-3.js"))).convert(schema);
  return described;
}

export function pathOf(issue: SchemaIssue): PropertyKey[] {
  return (issue.path ?? []).map((part) => (typeof part === "object" ? part.key : part));
}

export function describeIssues(issues: readonly SchemaIssue[]): string {
  return issues
    .map((issue) => [pathOf(issue).map(String).join("."), issue.message].filter(Boolean).join(": "))
    .join("; ");
}
