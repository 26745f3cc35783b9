import { estimateTokens, takeTokens } from "../../base/tokens.js";

const LINE_LENGTH_MAX = 2000;
const EXCERPT_BEFORE = 150;
const EXCERPT_LENGTH = 400;
const HEADING_WIDTH = 100;
/** Beyond this, matches are only said to exist. */
const MATCHES_COUNTED = 1000;

/** The start of `text` within `tokenMax`, ending at a line or a word unless that would waste half of it. */
export function firstPart(text: string, tokenMax: number): string {
  const start = takeTokens(text, Math.max(tokenMax, 2));
  if (start.length === text.length) return text;
  const end = ["\n", " "].map((gap) => start.lastIndexOf(gap)).find((index) => index > start.length / 2);
  return end === undefined ? start : start.slice(0, end + 1);
}

export const fits = (text: string, tokenMax: number): boolean => takeTokens(text, tokenMax).length === text.length;

/** A very long line counts as several, so that `find` and `more` can reach into it. */
function lineStarts(text: string): number[] {
  const starts: number[] = [];
  for (let start = 0, end = -1; start < text.length; ) {
    starts.push(start);
    if (end <= start) end = text.indexOf("\n", start) + 1 || text.length;
    if (end - start <= LINE_LENGTH_MAX) start = end;
    else
      start +=
        /^.*\s|^.*[,。]|^.*(?<![\ud800-\udbff])/s.exec(text.slice(start, start + LINE_LENGTH_MAX))?.[0].length || 1;
  }
  return starts;
}

/** The full text of a page, and how far it has been read. */
export class Reading {
  private readonly starts: number[];

  constructor(
    private readonly text: string,
    private offset = 0,
  ) {
    this.starts = lineStarts(text);
  }

  goToLine(line: number): void {
    const start = this.starts[line - 1];
    if (start === undefined) throw new Error(`The page has lines 1 to ${this.starts.length}.`);
    this.offset = start;
  }

  /** The next part, up to `end` at most, with a last line that says where it stands unless it is the whole. */
  next(tokenMax: number, end?: number): string {
    const { text, offset, starts } = this;
    if (offset >= text.length) return "(End of page.)";
    const part = firstPart(text.slice(offset, end), tokenMax);
    this.offset += part.length;
    if (part.length === text.length) return part;
    const lineAt = (place: number): number => starts.findLastIndex((start) => start <= place) + 1;
    const lines = `Lines ${lineAt(offset)}-${lineAt(this.offset - 1)} of ${starts.length}`;
    return `${part.trimEnd()}\n(${lines}${this.offset < text.length ? "; llmynx more, or find <words>" : ""})`;
  }

  /** The lines that hold all of `words` in any letter case, numbered, and each under its heading. */
  find(words: string[], tokenMax: number): string {
    const patterns = words.map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i"));
    const shown: string[] = [];
    let [heading, fence, tokens, found] = ["", "", 0, 0];
    for (const [index, start] of this.starts.entries()) {
      const line = this.text.slice(start, this.starts[index + 1]).trimEnd();
      const isHeading = !fence && /^#+ /.test(line);
      if (fence ? line === fence : /^`{3,}$/.test(line)) fence = fence ? "" : line;
      if (isHeading) heading = `${line.slice(0, HEADING_WIDTH).toWellFormed()}\n`;
      if (!patterns.every((pattern) => pattern.test(line))) continue;
      const entry = `${isHeading ? "" : heading}${index + 1}: ${excerpt(line.trimStart(), patterns)}`;
      heading = "";
      if (++found > MATCHES_COUNTED) break;
      if (tokens <= tokenMax) tokens += estimateTokens(entry) + 1;
      if (tokens <= tokenMax || found === 1) shown.push(firstPart(entry, tokenMax));
    }
    if (found === 0) throw new Error(`No line has all of: ${words.join(" ")}. Try fewer words.`);
    const count = found > MATCHES_COUNTED ? `over ${MATCHES_COUNTED}` : found;
    const cut = shown.length < found ? `${shown.length} of ${count} matches; add words to narrow. ` : "";
    return `${shown.join("\n")}\n(${cut}llmynx more <line> reads on)`;
  }
}

function excerpt(line: string, [pattern]: RegExp[]): string {
  if (line.length <= EXCERPT_LENGTH) return line;
  const start = Math.max(0, (pattern?.exec(line)?.index ?? 0) - EXCERPT_BEFORE);
  const end = start + EXCERPT_LENGTH;
  return `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
}
