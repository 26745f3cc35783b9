import { STATUS_CODES } from "node:http";
import type { AgentServices } from "../../agent/builtin.js";
import { messageOf } from "../../base/errors.js";
import { oneLine, printable } from "../../base/text.js";
import { estimateTokens, takeTokens } from "../../base/tokens.js";
import type { BuiltinCall } from "../../shell/types.js";
import { locate, searchAddress } from "./address.js";
import { layOut } from "./layout.js";
import { LinkBook } from "./link-book.js";
import { listLinks } from "./list-links.js";
import { type LoadedPage, loadPage } from "./load.js";
import { withLinkNumbers } from "./marks.js";
import { fits, Reading } from "./reading.js";
import { Reducer } from "./reducer.js";

const PAGE_TOKENS_MAX = 2500;
/** Kept free for the last line, which says how to go on. */
const FOOTER_TOKENS = 35;
const URL_WIDTH = 200;
const REASON_WIDTH = 160;
const USAGE =
  "Usage: llmynx open <url> | follow <n> | search <words> | links [url] [page] | more [line] | find <words>";

interface Page extends LoadedPage {
  /** The session's number for each of `links`. */
  numbers: number[];
}

/** One agent's browsing: its link numbers, its reductions and the page that is open. */
export class Browser {
  private readonly book: LinkBook;
  private readonly reducer: Reducer;
  private current?: { url: URL; reading: Reading };

  constructor(private readonly agent: AgentServices) {
    this.book = new LinkBook(agent);
    this.reducer = new Reducer(agent);
  }

  async run(call: BuiltinCall): Promise<string> {
    const output = await this.answer(call);
    await this.book.save(output);
    return output;
  }

  private async answer({ args: [action, ...rest], cwd, signal }: BuiltinCall): Promise<string> {
    const [first = "", second] = rest;
    const words = rest.join(" ").split(/\s+/).filter(Boolean);
    if (action === "open" && first && rest.length === 1) return this.open(await locate(this.agent, first, cwd), signal);
    if (action === "follow" && rest.length === 1) return this.open(new URL(this.book.urlOf(numberIn(first))), signal);
    if (action === "search" && words.length > 0) {
      return this.open(searchAddress(words.join(" "), this.agent.environment.variables.SEARCH_URL), signal, true);
    }
    if (action === "links" && rest.length <= 2) {
      const page = await this.load(first ? await locate(this.agent, first, cwd) : this.opened().url, signal);
      return listLinks(page, numberIn(second ?? "1"), this.room());
    }
    if (action === "more" && rest.length <= 1) {
      const { reading } = this.opened();
      if (first) reading.goToLine(numberIn(first));
      return reading.next(this.room());
    }
    if (action === "find" && words.length > 0) return this.opened().reading.find(words, this.room());
    throw new Error(USAGE);
  }

  private opened(): { url: URL; reading: Reading } {
    if (!this.current) throw new Error("No page is open. Use llmynx open <url>.");
    return this.current;
  }

  /** The tokens for a page's text, below `header`. */
  private room(header = ""): number {
    return Math.min(PAGE_TOKENS_MAX, this.agent.settings.outputTokenMax - estimateTokens(header) - FOOTER_TOKENS);
  }

  private async load(url: URL, signal: AbortSignal, isSearch = false): Promise<Page> {
    const page = await this.agent.during("browsing", () => loadPage(this.agent, url, { isSearch, signal }));
    return { ...page, numbers: this.book.numberAll(page.links.map((link) => link.url)) };
  }

  private async open(url: URL, signal: AbortSignal, isSearch = false): Promise<string> {
    const page = await this.load(url, signal, isSearch);
    // Masked while whole, since a secret that a cut has split is not recognised.
    const { masker } = this.agent;
    const header = takeTokens(masker.mask(headerOf(page, isSearch)), this.agent.settings.outputTokenMax / 4);
    const room = this.room(header);
    const { text, main, target } = layOut(masker.mask(withLinkNumbers(page.text, page.numbers)), room);
    const reading = new Reading(text, target);
    this.current = { url, reading };

    let body: string;
    // Programs read JSON, so it stays whole; the terminal cuts what is too long and names the file that has it all.
    if (page.kind === "json") body = text;
    else if (!text)
      body = page.kind === "html" ? "(No text. The page may need scripts, which llmynx does not run.)" : "";
    else if (target !== undefined || isSearch || page.status >= 400) body = reading.next(room);
    else if (fits(main, room)) body = reading.next(room, main.length);
    else body = await this.reduce(main, reading, room, signal);

    const output = header ? `${header.trimEnd()}\n${body}` : body;
    if (page.status < 400) return output;
    await this.book.save(output);
    throw new Error(output);
  }

  private async reduce(main: string, reading: Reading, room: number, signal: AbortSignal): Promise<string> {
    try {
      const { text, share } = await this.agent.during("browsing", () => this.reducer.reduce(main, room, signal));
      const extent = share < 1 ? ` of the first ${Math.max(1, Math.floor(share * 100))}%` : "";
      return `${text}\n(Summary${extent}; for the full text, llmynx more, or find <words>)`;
    } catch (error) {
      signal.throwIfAborted();
      const notice = takeTokens(`(No summary: ${oneLine(printable(messageOf(error)), REASON_WIDTH)})`, room / 2);
      return `${notice}\n${reading.next(room - estimateTokens(notice))}`;
    }
  }
}

/** JSON and plain text that arrived well get none, so that they can be piped. */
function headerOf({ status, kind, title, url }: Page, isSearch: boolean): string {
  const statusLine = status === 200 ? "" : `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  // The search address may hold a key.
  const place = kind === "html" && !isSearch ? `${title} <${oneLine(url, URL_WIDTH)}>`.trim() : "";
  return [statusLine, place].filter(Boolean).join("\n");
}

function numberIn(word: string): number {
  const digits = /^\[?(\d+)\]?$/.exec(word)?.[1];
  if (!digits) throw new Error(`${word} is not a number. ${USAGE}`);
  return Number(digits);
}
