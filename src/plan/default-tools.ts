import * as z from "zod/mini";
import { StructuredTool } from "./tool.js";

const QUESTION = z.object({ question: z.string() });
const RESPONSE = z.object({ response: z.string() });

export class AskUser extends StructuredTool<typeof QUESTION> {
  constructor() {
    super({
      name: "Ask User",
      description: "Asks the user what only they can know. The result is their reply.",
      schema: QUESTION,
      requiresResponse: true,
      func: ({ question }) => question,
    });
  }
}

export class Conversation extends StructuredTool<typeof RESPONSE> {
  constructor() {
    super({
      name: "Conversation",
      description: "Your own words, for a part of the goal that needs no other tool.",
      schema: RESPONSE,
      func: ({ response }) => response,
    });
  }
}
