import type { Terminal } from "@xterm/headless";
import { MASK, type Masker } from "../../base/secrets.js";
import { withoutBegunSecret } from "./news.js";
import type { RecorderOptions } from "./types.js";

/** A program that draws faster than the emulator reads has painted over the older part many times. */
const BACKLOG_MAX = 1_000_000;
const FEED_RETURNS = "\x1b[20h";
const FEED_ONLY = "\x1b[20l";

type Options = Omit<RecorderOptions, "spillFolder">;

/** The screen of a full-screen program, kept by an emulator that is loaded on first need. */
export class Screen {
  private readonly emulator: Promise<Terminal>;
  private backlog = "";
  private lineFeedMode = FEED_RETURNS;
  private queued = false;
  private drawn: Promise<unknown>;

  constructor(private readonly options: Options) {
    this.drawn = this.emulator = startEmulator(options);
  }

  /** A blank screen, on which a line feed also returns, as a script expects even when `onlcr` is off. */
  reset(): void {
    this.lineFeedMode = FEED_RETURNS;
    this.write(`\x1bc${FEED_RETURNS}`);
  }

  /** For a program that knows the terminal's modes, and means only "down". */
  feedWithoutReturn(): void {
    this.lineFeedMode = FEED_ONLY;
    this.write(FEED_ONLY);
  }

  write(text: string): void {
    this.backlog += text;
    if (this.backlog.length > BACKLOG_MAX) this.backlog = this.lineFeedMode + this.backlog.slice(-BACKLOG_MAX / 4);
    if (this.queued) return;
    this.queued = true;
    this.drawn = this.drawn.then(async () => {
      const emulator = await this.emulator;
      const { backlog } = this;
      this.backlog = "";
      this.queued = false;
      await new Promise<void>((resolve) => emulator.write(backlog, resolve));
    });
  }

  /** The rows, masked, with no padding. */
  async read(): Promise<string> {
    const emulator = await this.emulator;
    await this.drawn;
    const { active } = emulator.buffer;
    const rows = Array.from({ length: emulator.rows }, (_, row) =>
      (active.getLine(active.baseY + row)?.translateToString(true) ?? "").trimEnd(),
    );
    return maskRows(rows, this.options.columns, this.options.masker)
      .join("\n")
      .replace(/^~(\n~)+$/gm, "~")
      .replace(/\n{3,}/g, "\n\n")
      .replace(/^\n+|\n+$/g, "");
  }

  close(): void {
    void this.drawn.then(async () => (await this.emulator).dispose());
  }
}

async function startEmulator(options: Options): Promise<Terminal> {
  const { default: xterm } = await import("@xterm/headless");
  const size = { cols: options.columns, rows: options.rows };
  const emulator = new xterm.Terminal({ ...size, scrollback: 0, allowProposedApi: true, logLevel: "off" });
  emulator.onData((bytes) => options.answer(bytes));
  return emulator;
}

/** A secret may run over the right edge, to go on in the next row or to be cut off there. */
function maskRows(rows: string[], columns: number, masker: Masker): string[] {
  const runs: string[][] = [];
  let full = false;
  for (const row of rows) {
    if (full) runs.at(-1)?.push(row);
    else runs.push([row]);
    full = row.length >= columns - 1;
  }
  const maskEdge = (row: string): string => {
    const body = row.replace(/[>$+]$/, "");
    const safe = row.length >= columns - 1 ? withoutBegunSecret(body, masker) : body;
    return safe === body ? row : safe + MASK;
  };
  return runs.flatMap((run) => {
    const masked = masker.mask(run.join(""));
    return (masked === run.join("") ? run : [masked]).map(maskEdge);
  });
}
