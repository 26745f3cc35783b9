import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, rm, symlinkSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { messageOf } from "../base/errors.js";
import { fill, shellQuote } from "../base/text.js";
import script from "./builtin.sh";
import { fifoStream, openFifo, readNow } from "./fifo.js";
import { parseStat } from "./processes.js";
import { SYSTEM_PATH } from "./system.js";
import type { BuiltinAnswer, ShellOptions } from "./types.js";

const MOST_MEGABYTES = 16;
/** Further callers wait their turn. */
const MOST_CALLS = 128;

/** What one caller sends, within the size limit. */
class Incoming {
  private text = "";
  private ending = "";
  private overflowed = false;
  private closed = false;
  private wake = (): void => {};

  constructor(stream: Socket, onGone: () => void) {
    const receive = (chunk: Buffer): void => {
      const piece = chunk.toString("latin1");
      this.text += piece;
      this.ending = (this.ending + piece).slice(-64);
      this.overflowed = this.text.length > MOST_MEGABYTES * 2 ** 20 + this.ending.length;
      if (this.overflowed) stream.destroy();
      this.wake();
    };
    stream.on("data", receive).on("close", () => {
      this.closed = true;
      if (!this.overflowed) onGone();
      this.wake();
    });
  }

  /** Everything up to `terminator`, which the caller sends last. */
  async upTo(terminator: string): Promise<string> {
    while (!this.ending.endsWith(terminator)) {
      if (this.overflowed) throw new Error(`more than ${MOST_MEGABYTES} MB of input; pass the path of a file instead`);
      if (this.closed) throw new Error("the caller has ended");
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
    const text = Buffer.from(this.text.slice(0, -terminator.length), "latin1").toString();
    this.text = this.ending = "";
    return text;
  }
}

function encodeAnswer({ status, stdout, stderr }: BuiltinAnswer): string {
  const error = stderr.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("\0", "\\0000");
  return `error ${error}\n${stdout ? "print" : "exit"} ${status}\n${stdout}`;
}

/** Puts the built-in commands in `bin`, and answers their calls. */
export class BuiltinServer {
  readonly bin: string;
  /** Where callers make their FIFOs: the only part of the shell's folder that a sandbox can write. */
  readonly exchange: string;
  private readonly callers = new Set<AbortController>();
  private readonly queued = new Set<string>();
  private inForeground = 0;
  private announcements?: Socket;

  /** `onChange` hears when `holdsForeground` may have changed. */
  constructor(
    private readonly folder: string,
    private readonly options: ShellOptions,
    private readonly onChange: () => void,
  ) {
    this.bin = join(folder, "bin");
    this.exchange = join(folder, "exchange");
    for (const path of [this.bin, this.exchange]) mkdirSync(path, { mode: 0o700 });
    const source = fill(script, {
      path: shellQuote(`${SYSTEM_PATH}:${options.variables.PATH ?? ""}`),
      exchange: shellQuote(this.exchange),
      calls: shellQuote(join(folder, "calls")),
    });
    writeFileSync(join(folder, "builtin"), source, { mode: 0o700 });
    for (const name of options.builtins.names) symlinkSync("../builtin", join(this.bin, name));
  }

  /** Whether the command in the foreground is waiting for a built-in's answer. */
  get holdsForeground(): boolean {
    return this.inForeground > 0;
  }

  listen(): void {
    let partial = "";
    this.announcements = fifoStream(openFifo(join(this.folder, "calls"), "both"), "read").on("data", (chunk) => {
      const lines = (partial + chunk.toString("latin1")).split("\n");
      partial = lines.pop()?.slice(-16) ?? "";
      for (const line of lines) if (/^\d{1,10}$/.test(line) && this.queued.size < 2 ** 16) this.queued.add(line);
      this.admit();
    });
  }

  close(): void {
    this.announcements?.destroy();
    this.queued.clear();
    for (const caller of this.callers) caller.abort();
  }

  private admit(): void {
    for (const id of this.queued) {
      if (this.callers.size >= MOST_CALLS) return;
      this.queued.delete(id);
      this.connect(join(this.exchange, id));
    }
  }

  private connect(call: string): void {
    const descriptors: number[] = [];
    try {
      descriptors.push(openFifo(`${call}.ask`, "read"));
      // With no writer the caller has died already, and no event would say so.
      if (readNow(descriptors[0] ?? -1, Buffer.alloc(1))) throw new Error("the caller has ended");
      descriptors.push(openFifo(`${call}.answer`, "both"));
    } catch {
      return descriptors.forEach((fd) => closeSync(fd));
    }
    const [askFd = -1, answerFd = -1] = descriptors;
    const ask = fifoStream(askFd, "read");
    const answer = fifoStream(answerFd, "write");
    const caller = new AbortController();
    this.callers.add(caller);
    caller.signal.addEventListener("abort", () => answer.destroy());
    answer.on("close", () => {
      ask.destroy();
      for (const end of ["ask", "answer"]) rm(`${call}.${end}`, () => {});
      this.callers.delete(caller);
      this.admit();
    });
    void this.serve(new Incoming(ask, () => answer.destroyed || caller.abort()), answer, caller.signal)
      .catch((error: unknown) => ({ status: 1, stdout: "", stderr: `${messageOf(error)}\n` }))
      .then((result) => answer.write(encodeAnswer(result), () => answer.destroy()));
  }

  private async serve(incoming: Incoming, answer: Socket, signal: AbortSignal): Promise<BuiltinAnswer> {
    const request = (what: string): Promise<string> => {
      const terminator = randomUUID();
      answer.write(`${what} ${terminator}\n`);
      return incoming.upTo(terminator);
    };
    const [name = "", cwd = "", source, stat, ...args] = (await request("arguments")).split("\0").slice(0, -1);
    if (!this.options.builtins.names.includes(name)) throw new Error(`${name}: no such built-in command`);
    const caller = parseStat(stat ?? "");
    const inForeground = !stat || (caller.group === caller.foregroundGroup && !caller.detached);

    let holding = false;
    const hold = (wanted: boolean): void => {
      const next = wanted && !signal.aborted && !answer.destroyed && inForeground;
      this.inForeground += Number(next) - Number(holding);
      holding = next;
      this.onChange();
    };
    // Time spent waiting for input is the time of the program that writes it, which may be slow or may ask.
    let input: Promise<string> | undefined;
    const readInput = async (): Promise<string | undefined> => {
      if (source === "terminal") return undefined;
      hold(false);
      return (input ??= request("input")).finally(() => hold(true));
    };
    answer.on("close", () => hold(false));
    hold(true);
    // sh knows no folder when its own has been deleted.
    const call = { name, args, cwd: cwd.startsWith("/") ? cwd : this.options.cwd, inForeground, readInput, signal };
    return this.options.builtins.run(call).finally(() => hold(false));
  }
}
