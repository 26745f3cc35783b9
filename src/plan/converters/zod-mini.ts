import { type $ZodType, toJSONSchema } from "zod/v4/core";

/** For zod mini, whose schemas carry no converter. In a file of its own, so that it loads only then. */
export function convert(schema: unknown): Record<string, unknown> {
  return toJSONSchema(schema as $ZodType, { io: "input", unrepresentable: "any" });
}
