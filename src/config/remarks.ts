import { relative } from "node:path";
import { isWithin } from "./files.js";
import type { Path } from "./places.js";
import type { Environment } from "./types.js";

const MOST_SHOWN = 30;

/** A problem or a warning, at a known line or at a key whose line is looked up when it is shown. */
export interface Remark {
  text: string;
  line?: number;
  path?: Path;
}

export function shownPath(file: string, { cwd }: Environment): string {
  return isWithin(cwd, file) ? relative(cwd, file) : file;
}

/** `file:line: text` for each remark, in the file's order. */
export function wordRemarks(remarks: Remark[], file: string, lineOf: (path: Path) => number | undefined): string[] {
  const distinct = [...new Map(remarks.map((remark) => [`${remark.line}:${remark.text}`, remark])).values()];
  const lines = distinct
    .slice(0, MOST_SHOWN)
    .map(({ text, path = [], line = lineOf(path) }) => ({ text, line }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .map(({ text, line }) => `${file}${line ? `:${line}` : ""}: ${text}`);
  return distinct.length > lines.length ? [...lines, `${file}: and ${distinct.length - lines.length} more.`] : lines;
}
