import type { ModelReply, ModelRequest } from "../model/types.js";
import { promptOf } from "./conversation.js";
import type { Inquiry } from "./inquiry.js";
import ANSWER from "./prompts/answer.md";

export type Prompt = Pick<ModelRequest, "system" | "messages">;

/** One call of the model. Its text streams to the user for as long as `mayShow` accepts the reply so far. */
export type Consult = (prompt: Prompt, mayShow?: (reply: string) => boolean) => Promise<ModelReply>;

export interface Answer {
  text: string;
  cutOff: boolean;
  /** All that the model was told with the question. */
  context: string;
}

export interface Mode {
  firstPrompt: Prompt;
  answer(consult: Consult): Promise<Answer>;
}

export function promptFor({ earlierMessages, question }: Inquiry, context: string, instructions = ""): Prompt {
  return {
    system: `${ANSWER}${instructions}`.trim(),
    messages: [...earlierMessages, { role: "user", text: promptOf({ context, question }) }],
  };
}

export function quickMode(inquiry: Inquiry): Mode {
  const { context } = inquiry;
  const firstPrompt = promptFor(inquiry, context);
  return {
    firstPrompt,
    async answer(consult) {
      const { message, stop } = await consult(firstPrompt);
      return { text: message.text, cutOff: stop === "length", context };
    },
  };
}
