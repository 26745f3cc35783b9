import { printable } from "../../base/text.js";
import type { Page } from "./page.js";
import type { Sequences } from "./scanner.js";
import { Screen } from "./screen.js";
import type { RecorderOptions } from "./types.js";

const CSI = /^\x1b\[([<-?]?)([\d;]*)([@-~])$/;
const COLOUR_QUERY = /^\x1b\](1[01]);\?$/;
const ALTERNATE_MODES = new Set([47, 1047, 1049]);

/** Carries out a stream's controls: on the page for ordinary output, and on a screen for a full-screen program. */
export class Interpreter implements Sequences {
  applicationKeys = false;
  takesPaste = false;
  /** `drawing` is a full-screen program on the main screen, such as top. Its last frame stays on the page. */
  private mode: "lines" | "drawing" | "alternate" = "lines";
  private emulated: Screen | undefined;
  /** Whether the page starts at the top of the screen, so that an absolute position means something. */
  private anchored = false;
  private justHomed = false;
  private cursorSaved = false;
  /** The cursor is on a status line at the foot of the screen, such as apt's, and will come back. */
  private aside = false;

  constructor(
    private readonly page: Page,
    private readonly options: Omit<RecorderOptions, "spillFolder">,
  ) {}

  get screen(): Screen | undefined {
    return this.mode === "lines" ? undefined : this.emulated;
  }

  /** Whether the page holds a copy of the screen. */
  get drawsOnPage(): boolean {
    return this.mode === "drawing";
  }

  text(text: string): void {
    this.screen?.write(text);
    this.justHomed = false;
    if (this.mode === "alternate") return;
    const start = this.aside ? text.indexOf("\n") : 0;
    if (start < 0) return;
    this.aside = false;
    this.page.print(text.slice(start).replaceAll("\r\n", "\n"));
  }

  control(sequence: string): void {
    if (/^\x1b[\]P_^X]/.test(sequence)) return this.answerColour(sequence);
    this.screen?.write(sequence);
    const { justHomed } = this;
    this.justHomed = false;
    const [, prefix, list = "", final] = CSI.exec(sequence) ?? [];
    const parameters = list.split(";").map(Number);
    if (prefix === "?" && (final === "h" || final === "l")) this.setModes(parameters, final === "h");
    // Curses, vim and tmux begin by setting a scrolling region; scripts do not.
    if (final === "r" && !prefix) this.screen?.feedWithoutReturn();
    if (this.mode === "alternate" && sequence !== "\x1bc") return;
    if (this.mode === "lines") this.answer(sequence);
    if (!final) this.simpleControl(sequence);
    else if (final === "J" && justHomed) this.clear();
    else if (!prefix) this.command(final, parameters[0] ?? 0, parameters[1] ?? 0);
  }

  close(): void {
    this.mode = "lines";
    this.emulated?.close();
  }

  private setModes(modes: number[], on: boolean): void {
    if (modes.includes(2004)) this.takesPaste = on;
    if (modes.includes(1)) {
      this.applicationKeys = on;
      if (!on && this.mode === "drawing") {
        this.mode = "lines";
        this.page.trim();
      }
    }
    if (!modes.some((mode) => ALTERNATE_MODES.has(mode))) return;
    if (!on) this.mode = "lines";
    else if (this.mode !== "alternate") this.startScreen("alternate");
  }

  private startScreen(mode: "drawing" | "alternate"): void {
    this.mode = mode;
    // The emulator runs behind. Once the program has left its screen, an answer would be typed to another.
    const answer = (bytes: string): void => this.screen && this.options.answer(bytes);
    this.emulated ??= new Screen({ ...this.options, answer });
    this.emulated.reset();
  }

  private simpleControl(sequence: string): void {
    const { page } = this;
    if (sequence === "\r") page.carriageReturn();
    else if (sequence === "\b") page.moveAcross(-1);
    else if (sequence === "\x1b7") this.command("s", 0, 0);
    else if (sequence === "\x1b8") this.command("u", 0, 0);
    else if (sequence === "\x1bM") page.moveDown(-1);
    else if (sequence === "\x1bD" || sequence === "\x1bE") this.text("\n");
    else if (sequence === "\x1bc") {
      this.mode = "lines";
      this.applicationKeys = this.takesPaste = false;
      this.clear();
    } else if (!/^[\x07\x0e\x0f\x18\x1b]/.test(sequence)) page.print(printable(sequence));
  }

  private command(final: string, first: number, second: number): void {
    const { page } = this;
    const count = first || 1;
    if (this.aside && final !== "u") return;
    switch (final) {
      case "A":
      case "B":
        return page.moveDown(final === "A" ? -count : count);
      case "C":
      case "D":
        return page.moveAcross(final === "D" ? -count : count);
      case "E":
      case "F":
        page.moveDown(final === "F" ? -count : count);
        return page.toColumn(0);
      case "G":
        return page.toColumn(count - 1);
      case "H":
      case "f":
        return this.position(count, second || 1);
      case "d":
        return this.position(count, page.cursor.column + 1);
      case "J":
        if (first === 0) page.eraseBelow();
        else if (first === 2) this.clear();
        return;
      case "K":
        return page.eraseLine({ before: first > 0, after: first !== 1 });
      case "L":
        return page.replaceLines(0, count);
      case "M":
        return page.replaceLines(count, 0);
      case "@":
        return page.replaceColumns(0, count);
      case "P":
        return page.replaceColumns(count, 0);
      case "X":
        return page.replaceColumns(count, count);
      case "s":
        this.cursorSaved = true;
        return page.saveCursor();
      case "u":
        if (this.cursorSaved && !this.aside) page.restoreCursor();
        this.aside = false;
    }
  }

  private position(row: number, column: number): void {
    this.aside = this.cursorSaved && this.mode === "lines" && row >= this.options.rows;
    if (this.aside) return;
    const startsDrawing = this.applicationKeys && this.mode === "lines";
    if (!this.anchored || startsDrawing) this.clear();
    if (startsDrawing) {
      this.startScreen("drawing");
      this.screen?.write(`\x1b[${row};${column}H`);
    }
    this.page.moveTo(row - 1, column - 1);
    this.justHomed = row === 1 && column === 1;
  }

  /** Ordinary output outlives a clearing; a full-screen program's last frame does not. */
  private clear(): void {
    if (this.drawsOnPage) this.page.wipe();
    else this.page.turn();
    this.anchored = true;
  }

  /** The queries that programs wait on. On a screen the emulator answers them. */
  private answer(query: string): void {
    const { columns, rows } = this.options;
    if (query === "\x1b[6n") {
      const { row, column } = this.aside ? { row: rows - 1, column: columns - 1 } : this.page.cursor;
      this.options.answer(`\x1b[${row + 1};${column + 1}R`);
    } else if (query === "\x1b[5n") this.options.answer("\x1b[0n");
    else if (query === "\x1b[c" || query === "\x1b[0c") this.options.answer("\x1b[?1;2c");
    else if (query === "\x1b[>c" || query === "\x1b[>0c") this.options.answer("\x1b[>0;276;0c");
    else if (query === "\x1b[18t") this.options.answer(`\x1b[8;${rows};${columns}t`);
  }

  private answerColour(sequence: string): void {
    const which = COLOUR_QUERY.exec(sequence)?.[1];
    if (which) this.options.answer(`\x1b]${which};rgb:${which === "10" ? "ffff/ffff/ffff" : "0000/0000/0000"}\x1b\\`);
  }
}
