import { type Severity, severityOf } from "./severity.js";
import type { Line, Pattern } from "./sieve.js";

/** Lines that come from one template, such as `Compiling * *`. */
export interface Shape {
  count: number;
  /** The template's first words, which shapes with a free-form ending share. */
  family: string;
}

export interface Entry extends Line {
  index: number;
  severity: Severity;
  /** Its words, without numbers, names and quotations. */
  wording: string;
  shape: Shape;
}

/** The start of a line tells its shape. */
const READ_LENGTH = 400;
const QUOTATION = /‘[^’]*’|`[^`']*[`']|(?<!\w)'[^']*'/g;
const HTTP_STATUS = /(?<=" )([1-5]\d\d)\b|(?<=status\W{1,3})([45])\d\d\b/;
const TOKEN = /[\p{L}\p{N}_$@~/.+%-]+|\S/gu;
const WORD = /^-{0,2}\p{L}+\.*$/u;
const VARIABLE = "*";
/** Fewer lines than this may have a shape in common by chance. */
export const TEMPLATE_LINES = 8;

function wordsOf(text: string): string[] {
  const status = HTTP_STATUS.exec(text)?.slice(1).join("");
  const tokens =
    text
      .replace(QUOTATION, "0")
      .replace(/(\W)\1+/g, "$1")
      .match(TOKEN) ?? [];
  const words = tokens.map((token) => (WORD.test(token) || /^[^\w~/.+-]$/.test(token) ? token : VARIABLE));
  return status ? [`#${status}`, ...words] : words;
}

const joined = (words: string[]): string => words.join(" ").replace(/\*(?: [*:,])+/g, VARIABLE);

/** Finds the templates: a word belongs to one if many lines have it, and is a variable if few do. */
export function classify(lines: Line[], lineCount: number): Entry[] {
  const examples = new Map<Pattern, { text: string; words: string[] }>();
  const frequency = new Map<string, number>();
  for (const line of lines) {
    if (examples.has(line.pattern)) continue;
    const text = line.text.slice(0, READ_LENGTH);
    const words = wordsOf(text);
    examples.set(line.pattern, { text, words });
    for (const word of new Set(words)) frequency.set(word, (frequency.get(word) ?? 0) + line.pattern.count);
  }

  const often = Math.min(50, Math.max(5, lineCount / 100));
  const shapes = new Map<string, Shape>();
  const readings = new Map<Pattern, Pick<Entry, "severity" | "wording" | "shape">>();
  for (const [pattern, { text, words }] of examples) {
    const severity = severityOf(text);
    const template = words.map((word) => (!WORD.test(word) || (frequency.get(word) ?? 0) >= often ? word : VARIABLE));
    const fixed = template.filter((word) => word.length > 1);
    const family = `${severity} ${fixed.slice(0, 2).join(" ")}`;
    const key = severity === "fine" ? severity : `${severity} ${joined(template)}`;
    const shape = shapes.get(key) ?? { count: 0, family };
    shapes.set(key, shape);
    shape.count += pattern.count;
    readings.set(pattern, { severity, wording: joined(words), shape });
  }
  return lines.map(({ number, text, repeats, missing, pattern }, index) => {
    const { severity, wording, shape } = readings.get(pattern) as Entry;
    return { number, text, repeats, missing, pattern, index, severity, wording, shape };
  });
}

const CODE = /^(?![\d{[]).*[{};,]$|^\s*(?:\/\/|\/?\*|#\s*(?:if|endif|define|include)|def |class |return\b|<\/?\w+)/;
const DIFF_HUNK = /^@@ -\d/;

export const isCode = (text: string): boolean => CODE.test(text.slice(0, READ_LENGTH));

/** Whether this is something to read in order, such as source, prose or a diff, rather than a log. */
export function isDocument(entries: Entry[]): boolean {
  let [all, templated, code] = [0, 0, 0];
  for (const { text, shape } of entries) {
    const start = text.slice(0, READ_LENGTH);
    if (DIFF_HUNK.test(start)) return templated < 5000;
    all += start.length;
    if (shape.count >= TEMPLATE_LINES) templated += start.length;
    if (isCode(text)) code += start.length;
  }
  return templated < all * 0.5 || code > all * 0.6;
}
