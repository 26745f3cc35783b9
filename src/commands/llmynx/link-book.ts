import type { AgentServices } from "../../agent/builtin.js";
import { LINK_NUMBER } from "./marks.js";

const MEMORY_KEY = "llmynx.links";
/** Links beyond these are forgotten, oldest first. Their numbers are never given out again. */
const LINKS_IN_MEMORY = 100_000;
const REMEMBERED_CHARACTERS = 12_000;

interface Memory {
  next: number;
  shown: [number, string][];
}

/** Gives each URL one number, and no number two URLs, even across restarts. */
export class LinkBook {
  private next: number;
  /** What the model has seen, most recent last. */
  private readonly shown: Map<number, string>;
  private readonly urls: Map<number, string>;
  private readonly numbers: Map<string, number>;

  constructor(private readonly agent: Pick<AgentServices, "remember" | "recall">) {
    const { next, shown } = (agent.recall(MEMORY_KEY) as Memory | undefined) ?? { next: 1, shown: [] };
    this.next = next;
    this.shown = new Map(shown);
    this.urls = new Map(shown);
    this.numbers = new Map(shown.map(([number, url]) => [url, number]));
  }

  numberAll(urls: string[]): number[] {
    const numbers = urls.map((url) => this.numberOf(url));
    for (const [number, url] of this.urls) {
      if (this.urls.size <= Math.max(LINKS_IN_MEMORY, urls.length)) break;
      this.urls.delete(number);
      this.numbers.delete(url);
    }
    return numbers;
  }

  urlOf(number: number): string {
    const url = this.urls.get(number);
    if (url) return url;
    const isOld = number >= 1 && number < this.next;
    throw new Error(
      isOld ? `Link ${number} is too old. Open its page again.` : `There is no link ${number}. Use a [n] from a page.`,
    );
  }

  /** Saves the numbers in `output`. It must not be shown before this resolves. */
  async save(output: string): Promise<void> {
    let isNew = false;
    for (const [, digits] of output.matchAll(LINK_NUMBER)) {
      const number = Number(digits);
      const url = this.urls.get(number);
      if (!url) continue;
      if (!this.shown.delete(number)) isNew = true;
      this.shown.set(number, url);
    }
    if (!isNew) return;
    let size = [...this.shown.values()].reduce((sum, url) => sum + url.length, 0);
    for (const [number, url] of this.shown) {
      if (size <= REMEMBERED_CHARACTERS) break;
      size -= url.length;
      this.shown.delete(number);
    }
    await this.agent.remember(MEMORY_KEY, { next: this.next, shown: [...this.shown] } satisfies Memory);
  }

  private numberOf(url: string): number {
    const number = this.numbers.get(url) ?? this.next++;
    this.numbers.set(url, number);
    // Put in afresh, so that it is among the last to be forgotten.
    this.urls.delete(number);
    this.urls.set(number, url);
    return number;
  }
}
