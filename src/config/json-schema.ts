import * as z from "zod/mini";
import { agentSchema } from "./schema.js";

/** For editors. The build writes it to dist/agent.schema.json. */
export function agentJsonSchema(): z.core.JSONSchema.BaseSchema {
  return { title: "naisys agent file", ...z.toJSONSchema(agentSchema, { io: "input", target: "draft-7" }) };
}
