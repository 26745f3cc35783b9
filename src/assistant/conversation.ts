import { parseJson } from "../base/text.js";
import { estimateTokens, takeTokens } from "../base/tokens.js";
import type { Message } from "../model/types.js";
import type { TerminalFiles } from "./terminal/files.js";

const EXCHANGES_KEPT = 8;

/** All of it is masked. */
export interface Exchange {
  question: string;
  /** What the model was told with the question: the terminal, and any findings. */
  context: string;
  answer: string;
}

export function readConversation(files: TerminalFiles): Exchange[] {
  return (parseJson(files.read("conversation")) ?? []) as Exchange[];
}

export function saveConversation(files: TerminalFiles, exchanges: Exchange[]): void {
  files.write("conversation", JSON.stringify(exchanges.slice(-EXCHANGES_KEPT)));
}

export const promptOf = ({ context, question }: Omit<Exchange, "answer">): string =>
  `${context}\n\nQuestion: ${question}`.trim();

/** The latest exchanges that fit. What was said has the first claim, and what was shown with it takes the rest. */
export function earlierMessages(exchanges: Exchange[], tokenMax: number): Message[] {
  let left = tokenMax;
  const take = (text: string): string => {
    const taken = takeTokens(text, left);
    left -= estimateTokens(taken);
    return taken;
  };
  return exchanges
    .toReversed()
    .map(({ question, answer, context }) => ({ question: take(question), answer: take(answer), context }))
    .filter(({ answer }) => answer)
    .map((exchange) => ({ ...exchange, context: take(exchange.context) }))
    .reverse()
    .flatMap((exchange): Message[] => [
      { role: "user", text: promptOf(exchange) },
      { role: "assistant", text: exchange.answer, calls: [] },
    ]);
}
