import { createHash } from "node:crypto";
import type { AgentServices } from "../../agent/builtin.js";
import { fill, printable, withoutReasoning } from "../../base/text.js";
import { estimateTokens } from "../../base/tokens.js";
import { LINK_NUMBER } from "./marks.js";
import { firstPart } from "./reading.js";
import PROMPT from "./reduce.md";

/** These bound what one `open` can cost. */
const INPUT_TOKENS_MAX = 100_000;
const CALLS_MAX = 8;
/** Room in the reply for a model that thinks first. */
const THINKING_TOKENS = 1500;
const WORDS_PER_TOKEN = 0.4;
const PAGES_CACHED = 100;

export interface Reduction {
  text: string;
  /** How much of the page's start it stands for, from 0 to 1. */
  share: number;
}

/** Has `webModel` shorten pages, paying once for each distinct text. */
export class Reducer {
  private readonly cache = new Map<string, Reduction>();

  constructor(private readonly agent: AgentServices) {}

  async reduce(page: string, tokenMax: number, signal: AbortSignal): Promise<Reduction> {
    const start = firstPart(page, INPUT_TOKENS_MAX);
    const key = createHash("sha256").update(start).digest("base64");
    const reduction = this.cache.get(key) ?? (await this.ask(start, tokenMax, signal));
    this.cache.delete(key);
    this.cache.set(key, reduction);
    const [oldest = ""] = this.cache.keys();
    if (this.cache.size > PAGES_CACHED) this.cache.delete(oldest);
    return {
      text: firstPart(reduction.text, tokenMax).trimEnd(),
      share: (reduction.share * start.length) / page.length,
    };
  }

  private async ask(page: string, tokenMax: number, signal: AbortSignal): Promise<Reduction> {
    const { gate, settings } = this.agent;
    const model = await this.agent.model(settings.webModel);
    const window = model.window ?? settings.tokenMax;
    const replyRoom = Math.floor(Math.min(tokenMax + THINKING_TOKENS, window / 3, settings.replyTokenMax));
    const parts = split(page, window - replyRoom - estimateTokens(PROMPT));
    const covered = parts.reduce((sum, part) => sum + part.length, 0);
    const answers: string[] = [];
    for (const part of parts) {
      const allowance = Math.floor(tokenMax * ((part.length / covered + 1 / parts.length) / 2)) - 1;
      const { message, stop } = await gate.complete({
        model,
        purpose: "web",
        retries: 1,
        request: {
          system: fill(PROMPT, { words: Math.ceil(Math.min(allowance, replyRoom) * WORDS_PER_TOKEN) }),
          messages: [{ role: "user", text: part }],
          maxOutputTokens: Math.min(allowance + THINKING_TOKENS, replyRoom),
          reasoningEffort: "low",
          signal,
        },
      });
      const answer = printable(withoutReasoning(message.text));
      if (!answer || stop === "refusal") throw new Error(`${model.name} gave no summary.`);
      answers.push(firstPart(withoutInventedLinks(answer, part), allowance).trimEnd());
    }
    return { text: answers.join("\n"), share: covered / page.length };
  }
}

function split(page: string, tokenMax: number): string[] {
  const parts: string[] = [];
  for (let rest = page; rest && parts.length < CALLS_MAX; ) {
    const part = firstPart(rest, tokenMax);
    parts.push(part);
    rest = rest.slice(part.length);
  }
  return parts;
}

/** A number that the model made up would lead to some other page's link. */
function withoutInventedLinks(answer: string, source: string): string {
  const real = new Set(source.match(/\[\d+\]/g));
  return answer.replace(LINK_NUMBER, (number) => (real.has(number) ? number : ""));
}
