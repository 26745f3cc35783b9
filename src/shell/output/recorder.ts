import { StringDecoder } from "node:string_decoder";
import { estimateTokens, takeTokens } from "../../base/tokens.js";
import { BinaryFilter } from "./binary.js";
import { News } from "./news.js";
import { Page } from "./page.js";
import { Scanner } from "./scanner.js";
import { Terminal } from "./terminal.js";
import { Transcript } from "./transcript.js";
import type { Recorder, RecorderOptions, Shown } from "./types.js";

/** With no `spillFolder`, what is left out is not saved. */
type Options = Omit<RecorderOptions, "spillFolder"> & Partial<RecorderOptions>;

const ESCAPE = 0x1b;
/** A terminal hands over at most 4 kB at a time, and each trip down the line has its fixed cost. */
const BATCH_BYTES = 65_536;
const NOT_PLAIN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffd]/;

/** Bytes go through the decoder, binary filter, scanner, terminal, page and news, in that order, to a transcript. */
export function createRecorder(options: Options): Recorder {
  let transcript = new Transcript(options.spillFolder);
  const decoder = new StringDecoder();
  const news = new News(options.masker, (text) => transcript.append(text));
  const page: Page = new Page(options, (text) => news.settled(text, page.redrawn));
  let terminal = new Terminal(page, options);
  let scanner = new Scanner(terminal);
  const filter = new BinaryFilter((text) => scanner.write(text));

  const batch = Buffer.allocUnsafeSlow(BATCH_BYTES);
  let batched = 0;

  function pass(bytes: Buffer): void {
    const text = decoder.write(bytes);
    // Bulk output is searched once here, and not by the filter and the scanner each.
    if (text && filter.idle && scanner.idle && !NOT_PLAIN.test(text)) terminal.text(text);
    else filter.write(text);
  }

  function passBatch(): void {
    if (batched > 0) pass(batch.subarray(0, batched));
    batched = 0;
  }

  /** Only an escape sequence can ask for an answer or change a mode, so all else may wait. */
  function write(chunk: Buffer): void {
    const mayWait = filter.idle && scanner.idle && !chunk.includes(ESCAPE);
    if (mayWait && batched + chunk.length <= BATCH_BYTES) batched += chunk.copy(batch, batched);
    else {
      passBatch();
      pass(chunk);
    }
  }

  async function take({ tokenMax, ended }: { tokenMax: number; ended: boolean }): Promise<Shown> {
    passBatch();
    if (ended) filter.write(decoder.end());
    filter.flush();
    const { screen, drawsOnPage } = terminal;
    const finished = ended ? terminal : undefined;
    if (ended) {
      if (drawsOnPage) page.wipe();
      page.turn();
      news.end();
      terminal = new Terminal(page, options);
      scanner = new Scanner(terminal);
    } else if (!drawsOnPage) news.visible(page.visible(), page.redrawn);
    page.redrawn = false;
    // Whatever is written while the screen is being read belongs to the next take.
    const taken = transcript;
    transcript = new Transcript(options.spillFolder);
    const rows = screen && (await screen.read());
    finished?.close();
    if (rows === undefined) return { text: taken.finish(tokenMax), screen: false };

    const before = taken.finish(Math.max(tokenMax / 4, tokenMax - estimateTokens(rows) - 1));
    return { text: withScreen(before, rows, tokenMax), screen: true };
  }

  return {
    take,
    write,
    get fullScreen() {
      return terminal.screen !== undefined;
    },
    get applicationKeys() {
      return terminal.applicationKeys;
    },
    get takesPaste() {
      return terminal.takesPaste;
    },
    close() {
      terminal.close();
      transcript.discard();
    },
  };
}

/** A screen that is over the budget loses rows from its middle, since status lines and prompts are at its foot. */
function withScreen(before: string, screen: string, tokenMax: number): string {
  const whole = [before, screen].filter(Boolean).join("\n");
  if (estimateTokens(whole) <= tokenMax) return whole;
  const foot = `\n[rows left out]\n${takeTokens(screen.split("\n").slice(-2).join("\n"), tokenMax / 4)}`;
  return takeTokens(whole, tokenMax - estimateTokens(foot)) + foot;
}
