import { estimateTokens } from "../base/tokens.js";
import { createRecorder } from "./output/recorder.js";
import type { Recorder } from "./output/types.js";
import { COLUMNS, ROWS } from "./terminal.js";
import type { ShellOptions, ShellResult } from "./types.js";

const TAIL_BYTES = 256;
/** Followed by `l` to hide the cursor, or `h` to show it. */
const CURSOR_MODE = Buffer.from("\x1b[?25");
/** Of the budget, the most that background output takes. */
const BACKGROUND_SHARE = 1 / 4;

/** What the terminal has shown, with the command's output apart from that of background jobs. */
export class Display {
  readonly foreground: Recorder;
  /** When the command last printed or was typed to. */
  lastActive = 0;
  /** As a menu leaves it. */
  cursorHidden = false;
  private background?: Recorder;
  private backgroundIsNew = false;
  private readonly ending = Buffer.alloc(TAIL_BYTES, "\r");

  constructor(
    private readonly options: ShellOptions,
    answer: (bytes: string) => void,
  ) {
    this.foreground = this.recorder(answer);
  }

  /** The last bytes that the command printed since it was last typed to. */
  get tail(): string {
    return this.ending.toString();
  }

  write(chunk: Buffer): void {
    const kept = Math.min(chunk.length, TAIL_BYTES);
    this.ending.copyWithin(0, kept);
    chunk.copy(this.ending, TAIL_BYTES - kept, chunk.length - kept);
    this.lastActive = performance.now();
    const mode = chunk.includes(0x1b) ? chunk.lastIndexOf(CURSOR_MODE) : -1;
    if (mode >= 0) this.cursorHidden = chunk[mode + CURSOR_MODE.length] === "l".charCodeAt(0);
    this.foreground.write(chunk);
  }

  writeBackground(chunk: Buffer): void {
    this.backgroundIsNew = true;
    (this.background ??= this.recorder(() => {})).write(chunk);
  }

  /** A command or a reply has gone in, so an earlier prompt no longer stands. */
  noteInput(): void {
    this.ending.fill("\r");
    this.lastActive = performance.now();
  }

  async take(tokenMax: number, ended: boolean, keepBackground = false): Promise<Omit<ShellResult, "outcome">> {
    if (ended) this.cursorHidden = false;
    let background = "";
    if (this.background && this.backgroundIsNew && !keepBackground) {
      this.backgroundIsNew = false;
      background = (await this.background.take({ tokenMax: Math.floor(tokenMax * BACKGROUND_SHARE), ended: false }))
        .text;
    }
    const { text, screen } = await this.foreground.take({ tokenMax: tokenMax - estimateTokens(background), ended });
    return { output: text, ...(screen && { screen }), ...(background && { background }) };
  }

  close(): void {
    this.foreground.close();
    this.background?.close();
  }

  private recorder(answer: (bytes: string) => void): Recorder {
    const { masker, spillFolder } = this.options;
    return createRecorder({ masker, spillFolder, columns: COLUMNS, rows: ROWS, answer });
  }
}
