import { Queue } from "../../base/time.js";
import { isYes, LineReader } from "../console/line-reader.js";
import type { Checklist } from "./checklist.js";

/** Asks at the terminal, one question at a time. */
export class Questions {
  private reader?: LineReader;
  private readonly queue = new Queue();

  constructor(
    private readonly checklist: Checklist,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => this.close());
  }

  /** Takes the keyboard. From here on, what is typed before a question cannot answer it. */
  listen(): LineReader {
    return (this.reader ??= Object.assign(new LineReader(process.stdin, process.stderr), { onInterrupt: interrupt }));
  }

  /** Undefined after Ctrl-D. Rejects when the run is cancelled. */
  ask(text: string, { prompt = "> ", secret = false } = {}): Promise<string | undefined> {
    const read = async (): Promise<string | undefined> => {
      this.signal.throwIfAborted();
      const reader = this.listen();
      if (text) reader.print(this.checklist.clean(text));
      reader.forgetTypedAhead();
      const reply = await reader.ask({ prompt: () => prompt, secret });
      if ("event" in reply && reply.event === "interrupt") interrupt();
      this.signal.throwIfAborted();
      return "line" in reply ? reply.line : undefined;
    };
    return this.queue.add(() => this.checklist.aside(read));
  }

  async confirm(question: string, about = ""): Promise<boolean> {
    const line = await this.ask(about, { prompt: `${question} [y/N] ` });
    return line !== undefined && isYes({ line });
  }

  close(): void {
    this.reader?.close();
  }
}

/** In raw mode Ctrl-C is a key, so it is passed on to those who wait for the signal. */
function interrupt(): void {
  process.emit("SIGINT", "SIGINT");
}
