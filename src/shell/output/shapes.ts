import { firstOfEach } from "./lists.js";
import { httpStatusIn, type Severity, severityOf } from "./severity.js";
import type { Line, Pattern } from "./sieve.js";

/** Lines that come from one template, such as `Compiling * *`. */
interface Shape {
  count: number;
  /** The template's first words, which shapes with a free-form ending share. */
  family: string;
}

export interface Entry extends Line {
  index: number;
  severity: Severity;
  /** Its words, without numbers, names and quotations. */
  wording: string;
  /** Its first word that few other lines have. */
  rareWord: string | undefined;
  shape: Shape;
}

/** The start of a line tells its shape. */
export const READ_LENGTH = 400;
const QUOTATION = /‘[^’]*’|`[^`']*[`']|(?<!\w|': )'[^']*'(?!:)/g;
const TOKEN = /[\p{L}\p{N}_$@~/.+%-]+|\S/gu;
const WORD = /^-{0,2}\p{L}+\.*$/u;
/** A hash that happens to have no digit. */
const HEXADECIMAL = /^[a-f]{5,}$/;
const VARIABLE = "*";
/** Fewer lines than this may have a shape in common by chance. */
export const TEMPLATE_LINES = 8;

function wordsOf(text: string): string[] {
  const status = httpStatusIn(text);
  const tokens =
    text
      .replace(QUOTATION, "0")
      .replace(/(\W)\1+/g, "$1")
      .match(TOKEN) ?? [];
  const words = tokens.map((token) => (WORD.test(token) || /^[^\w~/.+-]$/.test(token) ? token : VARIABLE));
  return status ? [`#${status}`, ...words] : words;
}

const joined = (words: string[]): string => words.join(" ").replace(/\*(?: [*:,])+/g, VARIABLE);

/** One pattern's first line, taken apart. */
interface Example {
  pattern: Pattern;
  words: string[];
  severity: Severity;
}

function examplesOf(lines: Line[]): Example[] {
  return firstOfEach(lines, (line) => line.pattern).map(({ pattern, text }) => {
    const start = text.slice(0, READ_LENGTH);
    return { pattern, words: wordsOf(start), severity: severityOf(start) };
  });
}

/** How many lines have each key. */
function tally<Item extends Example>(items: Item[], keysOf: (item: Item) => Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items)
    for (const key of keysOf(item)) counts.set(key, (counts.get(key) ?? 0) + item.pattern.count);
  return counts;
}

/** Finds the templates: a word belongs to one if many lines have it, and is a variable if few do. */
export function classify(lines: Line[], lineCount: number): Entry[] {
  const examples = examplesOf(lines);
  const frequency = tally(examples, ({ words }) => new Set(words));
  const often = Math.min(50, Math.max(5, lineCount / 100));
  const isRare = (word: string): boolean => (frequency.get(word) ?? 0) < often && WORD.test(word);
  const templates = examples.map(({ pattern, words, severity }) => {
    const template = words.map((word) => (isRare(word) ? VARIABLE : word));
    const hasPhrase = words.some((word, at) => at >= 2 && isRare(word) && words.slice(at - 2, at).every(isRare));
    const key = severity === "fine" ? severity : `${severity} ${hasPhrase} ${joined(template)}`;
    const fixed = template.filter((word) => word.length > 1);
    return { pattern, words, severity, hasPhrase, key, family: `${severity} ${fixed.slice(0, 2).join(" ")}` };
  });
  const sizes = tally(templates, ({ key }) => [key]);

  const shapes = new Map<string, Shape>();
  const readings = new Map<Pattern, Pick<Entry, "severity" | "wording" | "rareWord" | "shape">>();
  for (const { pattern, words, severity, hasPhrase, key, family } of templates) {
    const wording = joined(words);
    // Several rare words in a row are a message, not a name, unless much of the output is like that.
    const isMessage = hasPhrase && severity === "plain" && (sizes.get(key) ?? 0) <= lineCount / 10;
    const shape = shapes.get(isMessage ? wording : key) ?? { count: 0, family };
    shapes.set(isMessage ? wording : key, shape);
    shape.count += pattern.count;
    const rareWord = words.find((word) => isRare(word) && !HEXADECIMAL.test(word));
    readings.set(pattern, { severity, wording, rareWord, shape });
  }
  return lines.map(({ number, text, repeats, missing, pattern }, index) => {
    const { severity, wording, rareWord, shape } = readings.get(pattern) as Entry;
    return { number, text, repeats, missing, pattern, index, severity, wording, rareWord, shape };
  });
}

const CODE = /^(?![\d{[]).*[{};,]$|^\s*(?:\/\/|\/?\*|#\s*(?:if|endif|define|include)|def |class |return\b|<\/?\w+)/;
/** Marks a diff, git's history or Markdown, in which the word "error" reports nothing. */
export const DOCUMENT_MARK = /^(?:@@ -\d|commit [\da-f]{40}|```)/;

export const isCode = (text: string): boolean => CODE.test(text.slice(0, READ_LENGTH));

export const hasTime = (text: string): boolean => /\d\d:\d\d:\d\d/.test(text.slice(0, 60));

/** Whether this is something to read in order, such as source, prose or a diff, rather than a log. */
export function isDocument(entries: Entry[]): boolean {
  if (entries.slice(0, 20).some(({ text }) => DOCUMENT_MARK.test(text))) return true;
  let [all, templated, code] = [0, 0, 0];
  for (const { text, shape } of entries) {
    const start = text.slice(0, READ_LENGTH);
    all += start.length;
    if (shape.count >= TEMPLATE_LINES) templated += start.length;
    if (isCode(text)) code += start.length;
  }
  if (templated >= all * 0.5 && code <= all * 0.6) return false;
  // However varied its messages, what tells the time on most lines is a log.
  return entries.filter(({ text }) => hasTime(text)).length < entries.length * 0.8;
}
