import { StringDecoder } from "node:string_decoder";
import { estimateTokens, takeTokens } from "../../base/tokens.js";
import { BinaryFilter } from "./binary.js";
import { Interpreter } from "./interpreter.js";
import { News } from "./news.js";
import { Page } from "./page.js";
import { ResultText } from "./result-text.js";
import { Scanner } from "./scanner.js";
import type { Recorder, RecorderOptions, Shown } from "./types.js";

/** With no `spillFolder`, what is left out is not saved. */
type Options = Omit<RecorderOptions, "spillFolder"> & Partial<RecorderOptions>;

const ESCAPE = 0x1b;
/** A terminal hands over at most 4 kB at a time, and each trip down the line has its fixed cost. */
const BATCH_BYTES = 65_536;
const NOT_PLAIN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffd]/;

/** Bytes go through the decoder, binary filter, scanner, interpreter, page and news, in that order, to a result. */
export function createRecorder(options: Options): Recorder {
  let result = new ResultText(options.spillFolder);
  const decoder = new StringDecoder();
  const news = new News(options.masker, (text) => result.append(text));
  const page: Page = new Page(options, (text) => news.settled(text, page.redrawn));
  let interpreter = new Interpreter(page, options);
  let scanner = new Scanner(interpreter);
  const filter = new BinaryFilter((text) => scanner.write(text));

  const batch = Buffer.allocUnsafeSlow(BATCH_BYTES);
  let batched = 0;

  function pass(bytes: Buffer): void {
    const text = decoder.write(bytes);
    // Bulk output is searched once here, and not by the filter and the scanner each.
    if (text && filter.idle && scanner.idle && !NOT_PLAIN.test(text)) interpreter.text(text);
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
    const { screen, drawsOnPage } = interpreter;
    const finished = ended ? interpreter : undefined;
    if (ended) {
      if (drawsOnPage) page.wipe();
      page.turn();
      news.end();
      interpreter = new Interpreter(page, options);
      scanner = new Scanner(interpreter);
    } else if (!drawsOnPage) news.visible(page.visible(), page.redrawn);
    page.redrawn = false;
    // Whatever is written while the screen is being read belongs to the next take.
    const taken = result;
    result = new ResultText(options.spillFolder);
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
      return interpreter.screen !== undefined;
    },
    get applicationKeys() {
      return interpreter.applicationKeys;
    },
    get takesPaste() {
      return interpreter.takesPaste;
    },
    close() {
      interpreter.close();
      result.discard();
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
