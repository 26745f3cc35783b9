import { zodToJsonSchema } from "zod-to-json-schema";

/** For zod 3, which programs written for pnx have. In a file of its own, so that it loads only then. */
export function convert(schema: unknown): Record<string, unknown> {
  return zodToJsonSchema(schema as never, { pipeStrategy: "input" });
}
