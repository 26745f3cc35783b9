import { execFile } from "node:child_process";
import { closeSync, constants, openSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import type { SocketConstructorOpts } from "node:net";
import { dirname, resolve } from "node:path";
import { ReadStream } from "node:tty";
import { promisify } from "node:util";
import { readNow } from "./fifo.js";
import { SYSTEM_PATH } from "./system.js";

export const COLUMNS = 120;
export const ROWS = 40;
/** For stty. With no processing by the kernel, bulk output crosses the terminal several times faster. */
export const MODES = `sane -onlcr -opost -ixon iutf8 rows ${ROWS} cols ${COLUMNS}`;

/** More than the kernel holds for one terminal, so a drain ends even under endless output. */
const MOST_BUFFERED_BYTES = 128 * 1024;
const RETRY_MS = 20;
/** An unhurried terminal rests after this much, so that a job printing without end cannot occupy the runner. */
const BURST = { bytes: 512 * 1024, restMs: 100 };

export interface Modes {
  echo: boolean;
  /** The kernel collects whole lines, as opposed to handing over each key. */
  canonical: boolean;
}

interface NativePty {
  fork(...args: unknown[]): { fd: number; pid: number; pty: string };
  open(columns: number, rows: number): { master: number; slave: number; pty: string };
}

/** node-pty's binding. Its wrapper allocates for every read, and spins while a program leaves its input unread. */
function loadBinding(): { native: NativePty; helper: string } {
  const load = createRequire(import.meta.url);
  const utilities = load.resolve("node-pty/lib/utils.js");
  const { dir, module } = load(utilities).loadNativeModule("pty") as { dir: string; module: NativePty };
  return { native: module, helper: resolve(dirname(utilities), dir, "spawn-helper") };
}

export interface Launch {
  program: string;
  args: string[];
  variables: Record<string, string>;
  onExit(status: number): void;
}

/** The runner's side of a pseudo-terminal. */
export class Terminal {
  /** Whether anything was typed since input was last discarded. */
  typed = false;
  private readonly buffer = Buffer.allocUnsafeSlow(16 * 1024);
  private readonly stream: ReadStream;
  /** Held open so that no output is lost when the last program closes it. */
  private readonly slave: number;
  private unsent: Buffer = Buffer.alloc(0);
  private retry?: NodeJS.Timeout;
  private hurried = false;
  private burstBytes = 0;
  private rest?: NodeJS.Timeout;

  /** `onOutput` must not keep its chunk. */
  static spawn(launch: Launch, onOutput: (chunk: Buffer) => void): { terminal: Terminal; pid: number } {
    const { native, helper } = loadBinding();
    const variables = Object.entries(launch.variables).map(([name, value]) => `${name}=${value}`);
    const onExit = (status: number, signal: number): void => launch.onExit(signal ? 128 + signal : status);
    const { program, args } = launch;
    const { fd, pid, pty } = native.fork(program, args, variables, "/", COLUMNS, ROWS, -1, -1, true, helper, onExit);
    return { terminal: new Terminal(fd, pty, onOutput), pid };
  }

  /** One that controls no process. */
  static open(onOutput: (chunk: Buffer) => void): Terminal {
    const { master, slave, pty } = loadBinding().native.open(COLUMNS, ROWS);
    const terminal = new Terminal(master, pty, onOutput);
    closeSync(slave);
    return terminal;
  }

  private constructor(
    private readonly master: number,
    readonly path: string,
    private readonly onOutput: (chunk: Buffer) => void,
  ) {
    this.slave = openSync(path, constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK);
    const callback = (length: number): boolean => {
      onOutput(this.buffer.subarray(0, length));
      if (this.hurried || (this.burstBytes += length) < BURST.bytes) return true;
      this.burstBytes = 0;
      this.rest = setTimeout(() => this.stream.resume(), BURST.restMs);
      return false;
    };
    this.stream = new ReadStream(master, { onread: { buffer: this.buffer, callback } } as SocketConstructorOpts);
    this.stream.on("error", () => {}).resume();
  }

  /** Whether typed input still waits for room in the kernel. */
  get typing(): boolean {
    return this.unsent.length > 0;
  }

  /** Whether someone is waiting for this output. */
  hurry(hurried: boolean): void {
    this.hurried = hurried;
    if (hurried) this.stream.resume();
  }

  /** Delivers all that programs have written so far. */
  drain(): void {
    for (let total = 0; total < MOST_BUFFERED_BYTES && !this.stream.destroyed; ) {
      const chunk = readNow(this.master, this.buffer);
      if (!chunk?.length) return;
      total += chunk.length;
      this.onOutput(chunk);
    }
  }

  type(bytes: string): void {
    this.typed = true;
    this.unsent = Buffer.concat([this.unsent, Buffer.from(bytes)]);
    this.flush();
  }

  /** Throws away what was typed and not read, so that the next command does not get it. */
  discardInput(): void {
    if (!this.typed || this.stream.destroyed) return;
    this.unsent = Buffer.alloc(0);
    const discard = (): void => {
      // A read of no bytes is a Ctrl-D, which may have more input behind it.
      for (let reads = 0; reads < 4096 && readNow(this.slave, this.buffer); reads++);
    };
    discard();
    // An unfinished line can be read only once Ctrl-D has released it.
    this.type("\x04");
    discard();
    this.typed = false;
  }

  /** Node cannot ask the kernel for these, so this costs a process. */
  async modes(): Promise<Modes> {
    const args = [process.platform === "linux" ? "-F" : "-f", this.path, "-a"];
    const settings = await promisify(execFile)("stty", args, { env: { PATH: SYSTEM_PATH } }).catch(() => ({
      stdout: "",
    }));
    const words = settings.stdout.split(/\s+/);
    return { echo: words.includes("echo"), canonical: words.includes("icanon") };
  }

  close(): void {
    clearTimeout(this.retry);
    clearTimeout(this.rest);
    this.stream.destroy();
    closeSync(this.slave);
  }

  private flush(): void {
    clearTimeout(this.retry);
    if (this.stream.destroyed) return;
    try {
      while (this.typing) this.unsent = this.unsent.subarray(writeSync(this.master, this.unsent));
    } catch {
      this.retry = setTimeout(() => this.flush(), RETRY_MS);
    }
  }
}
