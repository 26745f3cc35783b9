import { BLANK, overwrite, splice, toCells, toText } from "./cells.js";

const BATCH = 32_768;
/** A longer line is passed on in pieces, and only its last piece can be redrawn. */
const LINE_MAX = 16_384;

/**
 * Ordinary output: a screen whose lines never wrap and whose past is never erased. Lines that scroll out of the
 * cursor's reach go to `settle`. Bulk text is not even split into lines unless the cursor moves up into it.
 */
export class Page {
  /** Whether the text that `visible` last returned was drawn over, rather than added to. */
  redrawn = false;
  private untouchedSinceShown = false;
  /** Whole lines of plain text that come before `lines`. */
  private above = "";
  private settleAt = BATCH;
  private lines = [""];
  private row = 0;
  private column = 0;
  /** Where the terminal's row starts in a line that is wider than the terminal. */
  private margin = 0;
  private saved = { row: 0, column: 0 };

  constructor(
    private readonly size: { columns: number; rows: number },
    private readonly settle: (text: string) => void,
  ) {}

  /** Counted from 0, as a terminal would report it. */
  get cursor(): { row: number; column: number } {
    this.reachUp();
    return { row: this.row, column: Math.min(this.column - this.rowStart(), this.size.columns - 1) };
  }

  /** The text that can still change. */
  visible(): string {
    this.reachUp();
    const lines = this.lines.map(toText);
    while (lines.length > this.row + 1 && lines.at(-1) === "") lines.pop();
    this.untouchedSinceShown = true;
    return lines.join("\n");
  }

  print(text: string): void {
    let start = 0;
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", start)) {
      this.put(text.slice(start, end));
      start = end + 1;
      this.column = this.margin = 0;
      if (++this.row < this.lines.length) continue;
      const rest = text.lastIndexOf("\n") + 1;
      this.scroll(text.slice(start, rest));
      start = rest;
    }
    this.put(text.slice(start));
  }

  carriageReturn(): void {
    // Line editors step onto the next row with a space and a return. Any other return starts the whole line again.
    const stepped = this.column > 1 && this.column % this.size.columns === 1;
    if (stepped && this.column === this.line.length && this.line.endsWith(" ")) this.margin = this.column - 1;
    this.column = this.margin;
  }

  toColumn(column: number): void {
    this.column = this.margin + Math.min(column, this.size.columns - 1);
  }

  moveAcross(count: number): void {
    this.column = Math.max(this.margin, this.column + Math.min(count, this.size.columns));
  }

  /** Up when negative. Programs count the rows that a wide line would take. */
  moveDown(count: number): void {
    const { columns, rows } = this.size;
    this.reachUp();
    this.margin = this.rowStart();
    const offset = this.column - this.margin;
    for (let left = Math.min(Math.abs(count), rows); left > 0; left--) {
      if (count < 0 ? this.margin > 0 : this.margin + columns < this.line.length) {
        this.margin += Math.sign(count) * columns;
      } else if (count < 0 ? this.row > 0 : this.row < rows - 1) {
        this.toRow(this.row + Math.sign(count));
        if (count < 0) this.margin = this.startOfRowEndingAt(this.line.length);
      }
    }
    this.column = this.margin + offset;
  }

  moveTo(row: number, column: number): void {
    this.reachUp();
    this.toRow(Math.min(row, this.size.rows - 1));
    this.toColumn(column);
  }

  saveCursor(): void {
    this.saved = this.cursor;
  }

  restoreCursor(): void {
    this.moveTo(this.saved.row, this.saved.column);
  }

  /** Takes `removed` columns out at the cursor, and puts `blanks` in. */
  replaceColumns(removed: number, blanks: number): void {
    if (this.column >= this.line.length) return;
    const cells = BLANK.repeat(Math.min(blanks, this.size.columns));
    this.redraw(splice(this.line, this.column, removed, cells).slice(0, LINE_MAX));
  }

  eraseLine(part: { before: boolean; after: boolean }): void {
    if (part.after) this.replaceColumns(Infinity, 0);
    const count = this.column - this.margin + 1;
    if (!part.before) return;
    this.redraw(part.after ? this.line.slice(0, this.margin) : overwrite(this.line, this.margin, " ".repeat(count)));
  }

  eraseBelow(): void {
    this.eraseLine({ before: false, after: true });
    this.lines.length = this.row + 1;
  }

  /** Takes `removed` lines out at the cursor, and puts `blanks` in. */
  replaceLines(removed: number, blanks: number): void {
    this.lines.splice(this.row, removed, ...Array<string>(Math.min(blanks, this.size.rows)).fill(""));
    this.lines.length = Math.min(this.lines.length, this.size.rows);
    this.toRow(this.row);
    this.column = 0;
  }

  /** Takes the padding off a full-screen program's last frame. */
  trim(): void {
    this.reachUp();
    this.lines = this.lines.map((line) => toCells(toText(line).trimEnd()));
  }

  /** Settles all that there is, and starts again at the top. */
  turn(): void {
    const lines = this.lines.map(toText);
    while (lines.at(-1) === "") lines.pop();
    this.settle(this.above + lines.map((line) => `${line}\n`).join(""));
    this.wipe();
  }

  wipe(): void {
    this.above = "";
    this.lines = [""];
    this.row = this.column = this.margin = 0;
    this.untouchedSinceShown = false;
  }

  private get line(): string {
    return this.lines[this.row] ?? "";
  }

  private redraw(line: string): void {
    this.lines[this.row] = line;
    this.redrawn ||= this.untouchedSinceShown;
  }

  private toRow(row: number): void {
    while (this.lines.length <= row) this.lines.push("");
    this.row = row;
    this.margin = 0;
  }

  private startOfRowEndingAt(column: number): number {
    return Math.max(0, column - 1 - ((column - 1) % this.size.columns));
  }

  private rowStart(): number {
    return Math.max(this.margin, this.startOfRowEndingAt(this.column));
  }

  private put(text: string): void {
    for (let cells = toCells(text); cells; ) {
      const room = Math.max(0, LINE_MAX - this.column);
      const piece = cells.slice(0, room + Number(/[\udc00-\udfff\x0f]/.test(cells.charAt(room))));
      if (this.column === this.line.length) this.lines[this.row] += piece;
      else this.redraw(overwrite(this.line, this.column, piece));
      this.column += piece.length;
      cells = cells.slice(piece.length);
      if (!cells) return;
      this.settle(this.above + this.lines.map(toText).join("\n"));
      this.wipe();
    }
  }

  /** Ends the bottom line, and adds whole lines after it. */
  private scroll(wholeLines: string): void {
    const above = `${this.above}${this.lines.map(toText).join("\n")}\n${wholeLines}`;
    this.wipe();
    this.above = above;
    if (above.length > this.settleAt) this.settleOutOfReach();
  }

  private settleOutOfReach(): void {
    let start = this.above.length;
    for (let count = this.lines.length; count < this.size.rows && start > 0; count++) {
      start = start > 1 ? this.above.lastIndexOf("\n", start - 2) + 1 : 0;
    }
    this.settle(this.above.slice(0, start));
    this.above = this.above.slice(start);
    this.settleAt = BATCH + 2 * this.above.length;
  }

  /** Makes `lines` the whole screen. */
  private reachUp(): void {
    if (!this.above) return;
    this.settleOutOfReach();
    const reached = toCells(this.above).split("\n").slice(0, -1);
    this.above = "";
    this.lines.unshift(...reached);
    this.row += reached.length;
  }
}
