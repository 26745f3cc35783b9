// A line that is being edited is a string with one UTF-16 unit for each column, which two stand-ins make possible.

/** A column that was erased or skipped: a space, unless nothing follows it. */
export const BLANK = "\x0e";
/** The second column of a wide character. Most emoji need none, being two units already. */
const FILLER = "\x0f";
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]/g;

export function toCells(text: string): string {
  return text.replace(WIDE, `$&${FILLER}`);
}

export function toText(cells: string): string {
  let end = cells.length;
  while (cells[end - 1] === BLANK) end--;
  return cells.slice(0, end).replaceAll(BLANK, " ").replaceAll(FILLER, "");
}

/** Replaces `count` columns from `column` on. A character that loses one of its halves goes. */
export function splice(line: string, column: number, count: number, cells: string): string {
  const before = line.slice(0, column).padEnd(column, BLANK);
  const after = line.slice(column + count).replace(/^[\udc00-\udfff\x0f]/, BLANK);
  const last = before.charCodeAt(column - 1);
  return (last >= 0xd800 && last <= 0xdbff ? before.slice(0, -1) + BLANK : before) + cells + after;
}

/** Prints over a line. Spaces that cover old text are how programs erase it. */
export function overwrite(line: string, column: number, cells: string): string {
  const covering = Math.max(0, line.length - column);
  return splice(line, column, cells.length, cells.slice(0, covering).replaceAll(" ", BLANK) + cells.slice(covering));
}
