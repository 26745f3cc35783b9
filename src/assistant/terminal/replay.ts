import { SCROLLBACK_LINES } from "./screen.js";

const KEPT_BYTES = 512 * 1024;

/** The latest output of a terminal, kept in memory and turned into text only when someone asks. */
export class Replay {
  private readonly bytes = Buffer.alloc(2 * KEPT_BYTES);
  private length = 0;

  write(chunk: Buffer): void {
    const kept = chunk.subarray(-KEPT_BYTES);
    if (this.length + kept.length > this.bytes.length) {
      this.length = this.bytes.copy(this.bytes, 0, this.length - KEPT_BYTES, this.length);
    }
    this.length += kept.copy(this.bytes, this.length);
  }

  /** With wrapped lines joined, as tmux gives them. Line editors redraw by column, so the size matters. */
  async text(cols: number, rows: number): Promise<string> {
    const { default: xterm } = await import("@xterm/headless");
    const options = { cols, rows, scrollback: SCROLLBACK_LINES, allowProposedApi: true, logLevel: "off" } as const;
    const terminal = new xterm.Terminal(options);
    const latest = Buffer.from(this.bytes.subarray(Math.max(0, this.length - KEPT_BYTES), this.length));
    await new Promise<void>((resolve) => terminal.write(latest, resolve));
    const { normal } = terminal.buffer;
    const lines = Array.from({ length: normal.length }, (_, row) => {
      const line = normal.getLine(row);
      return `${line?.isWrapped ? "" : "\n"}${line?.translateToString(true)}`;
    });
    terminal.dispose();
    return lines.join("");
  }
}
