import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import type { Checklist } from "./checklist.js";

/** Asks at the terminal, one question at a time. */
export class Questions {
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly checklist: Checklist,
    private readonly signal: AbortSignal,
  ) {}

  /** Undefined after Ctrl-D. Rejects when the run is cancelled. */
  ask(text: string, { hidden = false } = {}): Promise<string | undefined> {
    const reply = this.last.then(() => this.checklist.aside(() => this.read(this.checklist.clean(text), hidden)));
    this.last = reply.catch(() => {});
    return reply;
  }

  async confirm(text: string): Promise<boolean> {
    return /^y(es)?$/i.test((await this.ask(`${text} [y/N] `))?.trim() ?? "");
  }

  private async read(text: string, hidden: boolean): Promise<string | undefined> {
    const { signal } = this;
    signal.throwIfAborted();
    const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
    const reader = createInterface({ input: process.stdin, output, terminal: true, signal });
    const promptAt = hidden ? text.length : text.lastIndexOf("\n") + 1;
    process.stderr.write(text.slice(0, promptAt));
    const reply = await new Promise<string | undefined>((resolve) => {
      // In raw mode, Ctrl-C is a key and no signal.
      reader.on("SIGINT", () => process.kill(process.pid, "SIGINT"));
      reader.on("close", () => resolve(undefined));
      reader.question(text.slice(promptAt), resolve);
    });
    reader.close();
    if (hidden || reply === undefined) process.stderr.write("\n");
    signal.throwIfAborted();
    return reply;
  }
}
