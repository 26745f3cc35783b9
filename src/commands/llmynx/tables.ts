import { attribute, children, type Element, findFirst, isHidden } from "./dom.js";
import type { Writer } from "./writer.js";

const COLUMNS_MAX = 100;
/** A cell with one of these cannot be read on one line. */
const TALL = /^(table|pre|h[1-6]|form)$/;
/** A table of one row that holds blocks is only there to set them side by side. */
const TALL_IN_LONE_ROW = /^(table|pre|h[1-6]|form|p|div|[dou]l|br)$/;

const visibleChildren = (element: Element): Element[] => children(element).filter((child) => !isHidden(child));
const span = (cell: Element, name: string): number => Math.max(1, Number.parseInt(attribute(cell, name) ?? "") || 1);

/** Writes one line for each row of a section, with no padding. Rows that only lay out a page become plain blocks. */
export function writeRows(section: Element, out: Writer, write: (element: Element) => void): void {
  /** For each column, the row before which a cell from above ends. */
  const coveredUntil: number[] = [];
  const rows = visibleChildren(section);
  const isSelfOrText = (node: object): boolean => node === section || !("tagName" in node);
  const tall = rows.length === 1 && section.parentNode?.childNodes.every(isSelfOrText) ? TALL_IN_LONE_ROW : TALL;
  for (const [index, row] of rows.entries()) {
    const cells = visibleChildren(row);
    const isAlone = cells.length < 2 && !coveredUntil.some((end) => end > index);
    if (isAlone || findFirst(row, ({ tagName }) => tall.test(tagName))) {
      write(row);
      continue;
    }
    out.block(() => writeCells(cells, index));
  }

  function writeCells(cells: Element[], row: number): void {
    let column = 0;
    out.word("|");
    for (const cell of cells) {
      for (; (coveredUntil[column] ?? 0) > row; column++) out.word("^ |");
      out.words(" ");
      out.cell(() => write(cell));
      const width = Math.max(1, Math.min(span(cell, "colspan"), COLUMNS_MAX - column));
      out.word("|".repeat(width));
      for (const end = Math.min(column + width, COLUMNS_MAX); column < end; column++) {
        coveredUntil[column] = row + span(cell, "rowspan");
      }
    }
  }
}
