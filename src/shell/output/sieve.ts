import { mayBeTrouble } from "./severity.js";

/** Lines that differ in nothing but their numbers. */
export interface Pattern {
  count: number;
}

export interface Line {
  /** Counted from 1, as in the spill file. */
  number: number;
  text: string;
  /** How many times in a row it came. */
  repeats: number;
  /** Bytes missing from the very middle of `text`. */
  missing: number;
  pattern: Pattern;
}

export interface Sifted {
  lines: Line[];
  lineCount: number;
  /** Whether every line that is not in `lines` has the pattern of one that is. */
  representative: boolean;
}

/** No text has more characters to a token, so longer text is over a budget without being counted. */
export const CHARACTERS_PER_TOKEN_MAX = 10;
const NEWLINE = 10;
const QUOTE = 34;
/** What is kept up to each allowance: all lines, examples of each pattern, the first of each, and new trouble. */
const ALLOWANCE = { all: 1_000_000, examples: 1_150_000, novel: 1_600_000, trouble: 2_000_000 };
const LINE_OVERHEAD = 100;
const PATTERNS_MAX = 30_000;
const EXAMPLES = 10;
const CONTEXT = { before: 2, after: 8 };
/** How much of each end of a very long line is kept. */
const LINE_END_BYTES = { all: 131_072, sifted: 1024 };

/** A run of lines is worth a regular expression of its own after this many, if they are short. Small strings are quicker. */
const RUN = { lines: 256, lineBytes: 256, windowLines: 2048 };
/** The characters of a line one by one, but whole numbers that `scan` does not tell apart as one. */
const RUN_PARTS = /(?<![a-z\d\x80-\xff])(\d\d|\d{4,})(?![a-z\d\x80-\xff])|[^]/gi;

/** Counts every line of any amount of text, and keeps a bounded choice: the start, the end and what is new between. */
export class Sieve {
  private readonly lines: Line[] = [];
  private readonly patterns = new Map<number, Pattern>();
  private lineCount = 0;
  private spent = 0;
  private contextLeft = 0;
  private representative = true;
  /** It doubles each time that a run proves short. */
  private patience = RUN.lines;
  /** A line that began in an earlier block. */
  private begun: { start: Buffer; missing: number } | undefined;

  /** Takes whole lines, or a piece of one line. */
  sift(block: Buffer, keepFrom = Infinity): void {
    const firstEnd = block.indexOf(NEWLINE) + 1;
    if (firstEnd === 0) {
      this.begun ??= { start: Buffer.from(block.subarray(0, LINE_END_BYTES.all)), missing: -LINE_END_BYTES.all };
      this.begun.missing += block.length;
    } else if (this.begun) {
      const { start, missing } = this.begun;
      const end = block.subarray(Math.max(0, firstEnd - 1 - start.length), firstEnd - 1);
      const kept = Buffer.concat([start.subarray(0, end.length), end]);
      this.begun = undefined;
      this.keep(kept, ++this.lineCount, { count: 1 }, missing + start.length + firstEnd - 1 - kept.length);
      this.scan(block.subarray(firstEnd), keepFrom - firstEnd);
    } else this.scan(block, keepFrom);
  }

  finish(end: Buffer, tokenMax: number): Sifted {
    let length = end.length;
    while (end[length - 1] === NEWLINE) length--;
    const mayAllFit = length <= tokenMax * CHARACTERS_PER_TOKEN_MAX;
    const keepFrom = mayAllFit ? 0 : length - 2 * tokenMax;
    if (length > 0) this.sift(Buffer.concat([end.subarray(0, length), Buffer.of(NEWLINE)]), keepFrom);
    return { lines: this.lines, lineCount: this.lineCount, representative: this.representative };
  }

  /** The one loop that sees every byte of bulk output. It hashes each line, leaving out words that hold a digit. */
  private scan(bytes: Buffer, keepFrom: number): void {
    let [start, previousStart, hash, word, digits, previousHash, streak] = [0, 0, 0, 0, 0, 0, 0];
    let pattern: Pattern | undefined;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      if (byte >= 48 && byte <= 57) digits++;
      else if (byte >= 97 ? byte <= 122 || byte > 127 : byte >= 65 && byte <= 90) word = (word * 31 + byte) | 0;
      else {
        // A zero or an HTTP status may be all that tells good news from bad.
        const lead = digits === 1 || digits === 3 ? (bytes[at - digits] as number) : 0;
        if (digits > 0) word = (digits === 1 ? lead === 48 : lead === 52 || lead === 53) ? lead : 1;
        if (digits === 3 && bytes[at - 5] === QUOTE) word = bytes.readUIntBE(at - 3, 3);
        hash = (Math.imul(hash ^ word, 16_777_619) + byte) & 0x3fff_ffff;
        word = digits = 0;
        if (byte !== NEWLINE) continue;
        const again = pattern !== undefined && hash === previousHash;
        if (!pattern || !again) pattern = this.patternOf(hash);
        pattern.count++;
        const last = this.lines[this.lines.length - 1];
        this.lineCount++;
        const afterKept = last !== undefined && last.number + last.repeats === this.lineCount;
        if (afterKept && again && sameLine(bytes, previousStart, start, at)) last.repeats++;
        else if (this.spent < ALLOWANCE.all || at >= keepFrom) this.keepWhole(bytes.subarray(start, at), pattern);
        else if (pattern.count <= EXAMPLES || this.contextLeft > 0) this.consider(bytes, start, at, pattern);
        streak = again ? streak + 1 : 0;
        if (streak > this.patience) {
          const skipped = this.skipRun(bytes.subarray(start, Math.max(start, keepFrom)), at + 1 - start, pattern);
          start += skipped;
          at += skipped;
          streak = 0;
        }
        previousStart = start;
        previousHash = hash;
        start = at + 1;
        hash = 0;
      }
    }
  }

  /** Counts the lines after the first that `scan` would only count, many times faster. Returns their length. */
  private skipRun(bytes: Buffer, lineBytes: number, pattern: Pattern): number {
    const last = this.lines.at(-1);
    const repeated = last && last.number + last.repeats > this.lineCount ? last : undefined;
    if (repeated?.repeats === 1 || this.contextLeft > 0 || lineBytes > Math.min(RUN.lineBytes, bytes.length)) return 0;
    const line = bytes.toString("latin1", 0, lineBytes).replace(RUN_PARTS, (part, number) => {
      if (number && !repeated) return String.raw`\d`.repeat(part.length);
      return /\w/.test(part) ? part : `\\${part}`;
    });
    const run = new RegExp(`^(?:${line})+`);
    const windowBytes = RUN.windowLines * lineBytes;
    let skipped = 0;
    for (let matched = windowBytes; matched === windowBytes; skipped += matched) {
      const from = lineBytes + skipped;
      matched = run.exec(bytes.toString("latin1", from, from + windowBytes))?.[0].length ?? 0;
    }
    const count = skipped / lineBytes;
    this.patience = count > this.patience ? RUN.lines : 2 * this.patience;
    this.lineCount += count;
    pattern.count += count;
    if (repeated) repeated.repeats += count;
    return skipped;
  }

  private patternOf(hash: number): Pattern {
    const known = this.patterns.get(hash);
    if (known) return known;
    const pattern = { count: 0 };
    if (this.patterns.size < PATTERNS_MAX) this.patterns.set(hash, pattern);
    return pattern;
  }

  private keepWhole(line: Buffer, pattern: Pattern): void {
    this.keep(line, this.lineCount, pattern, 0, Infinity);
  }

  /** Keeps a line of the middle, with its context, if there is still room for its kind. */
  private consider(bytes: Buffer, start: number, end: number, pattern: Pattern): void {
    const wanted =
      pattern.count <= EXAMPLES &&
      (this.spent < (pattern.count === 1 ? ALLOWANCE.novel : ALLOWANCE.examples) ||
        (this.spent < ALLOWANCE.trouble && mayBeTrouble(bytes.toString("utf8", start, Math.min(end, start + 400)))));
    if (!wanted && this.contextLeft === 0) {
      this.representative = false;
      return;
    }
    this.contextLeft = wanted ? CONTEXT.after : this.contextLeft - 1;
    const last = this.lines.at(-1);
    const unkept = this.lineCount - (last ? last.number + last.repeats : 1);
    const before: Buffer[] = [];
    for (let next = start; next > 1 && before.length < Math.min(unkept, CONTEXT.before); ) {
      const previous = bytes.lastIndexOf(NEWLINE, next - 2) + 1;
      before.unshift(bytes.subarray(previous, next - 1));
      next = previous;
    }
    // These were counted under their own patterns.
    before.forEach((line, index) => this.keep(line, this.lineCount - before.length + index, { count: 0 }));
    this.keep(bytes.subarray(start, end), this.lineCount, pattern);
  }

  private keep(line: Buffer, number: number, pattern: Pattern, missing = 0, endBytes?: number): void {
    const half = endBytes ?? (this.spent < ALLOWANCE.all ? LINE_END_BYTES.all : LINE_END_BYTES.sifted);
    const kept = line.length > 2 * half ? Buffer.concat([line.subarray(0, half), line.subarray(-half)]) : line;
    const text = kept.toString();
    const last = this.lines.at(-1);
    missing += line.length - kept.length;
    if (last?.text === text && last.number + last.repeats === number && missing + last.missing === 0) last.repeats++;
    else {
      this.lines.push({ number, text, repeats: 1, missing, pattern });
      this.spent += kept.length + LINE_OVERHEAD;
    }
  }
}

/** Whether the line from `start` to the line end at `end` equals the one before it. */
function sameLine(bytes: Buffer, previousStart: number, start: number, end: number): boolean {
  const length = start - previousStart;
  if (end + 1 - start !== length) return false;
  for (let at = start; at < end; at++) if (bytes[at] !== bytes[at - length]) return false;
  return true;
}
