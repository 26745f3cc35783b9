import { createInterface, type Interface, type Key } from "node:readline";
import { PassThrough, Writable } from "node:stream";
import { follow } from "../../base/time.js";

const [PASTE_ON, PASTE_OFF] = ["\x1b[?2004h", "\x1b[?2004l"];
const [PASTE_START, PASTE_END] = ["\x1b[200~", "\x1b[201~"];
/** The line editor holds one line, so a paste's line ends and tabs stand in it as these until it is sent. */
const [LINE_END, TAB] = ["␤", "␉"];
const HISTORY_SIZE = 1000;

export interface Question {
  /** Asked for again and again, until a key is pressed. */
  prompt: (typing: boolean) => string;
  /** Nothing is shown or kept in the history. */
  secret?: boolean;
  /** Ends the question, unless the person has begun to type. */
  signal?: AbortSignal;
}

export type Reply = { line: string } | { event: "interrupt" | "end" | "withdrawn" };

/** The person's keyboard: line editing, history and paste while a question is open, and Ctrl-C while none is. */
export class LineReader {
  /** Hears Ctrl-C between questions. */
  onInterrupt?: () => void;
  /** No more input will come. */
  ended = false;
  private history: string[] = [];
  private typedAhead = "";
  private pasting = false;
  private open?: { editor: Interface; keys: PassThrough };
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly input: NodeJS.ReadStream,
    private readonly output: NodeJS.WriteStream,
  ) {
    if (input.isTTY) input.setRawMode(true);
    if (output.isTTY) output.write(PASTE_ON);
    input.setEncoding("utf8").on("data", this.receive).on("end", this.end).on("error", this.end).resume();
  }

  /** Prints whole lines above the open question, if there is one. */
  print(text: string): void {
    const editor = this.input.isTTY ? this.open?.editor : undefined;
    const rows = editor?.getCursorPos().rows ?? 0;
    if (editor) this.output.write(`\r${rows > 0 ? `\x1b[${rows}A` : ""}\x1b[J`);
    // The editor goes up by as many rows as it drew before.
    this.output.write(`${text}\n${"\n".repeat(rows)}`);
    editor?.prompt(true);
  }

  /** One at a time, in order. */
  ask(question: Question): Promise<Reply> {
    const reply = this.queue.then(() => this.askNow(question));
    this.queue = reply;
    return reply;
  }

  /** What was typed before a question that matters must not answer it. */
  forgetTypedAhead(): void {
    if (this.input.isTTY) this.typedAhead = "";
  }

  close(): void {
    this.open?.editor.close();
    this.input.off("data", this.receive).pause();
    if (this.input.isTTY && !this.ended) this.input.setRawMode(false);
    if (this.output.isTTY && !this.ended) this.output.write(PASTE_OFF);
  }

  private askNow({ prompt, secret, signal }: Question): Promise<Reply> {
    const terminal = this.input.isTTY === true;
    const keys = new PassThrough();
    const output = secret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : this.output;
    const history = secret ? [] : this.history;
    const editor = createInterface({
      input: keys,
      output,
      terminal,
      history,
      historySize: HISTORY_SIZE,
      prompt: prompt(false),
    });
    if (!secret) editor.on("history", (lines: string[]) => (this.history = lines));
    if (secret) this.output.write(prompt(false));

    return new Promise((resolve) => {
      let typing = false;
      const over = new AbortController();
      const redraw = (): void => {
        if (prompt(typing) === editor.getPrompt()) return;
        editor.setPrompt(prompt(typing));
        if (terminal) editor.prompt(true);
      };
      const ticker = setInterval(redraw, 250);
      const finish = (reply: Reply): void => {
        if (this.open?.editor !== editor) return;
        this.open = undefined;
        clearInterval(ticker);
        over.abort();
        editor.close();
        if (secret || !terminal || !("line" in reply)) this.output.write("\n");
        resolve(reply);
      };
      keys.on("keypress", (_text: string, key: Key) => {
        if (typing || key.name === "return" || key.name === "enter") return;
        typing = true;
        clearInterval(ticker);
        if (this.open) redraw();
      });
      editor.on("line", (line) => finish({ line: line.replaceAll(LINE_END, "\n").replaceAll(TAB, "\t") }));
      editor.on("SIGINT", () => finish({ event: "interrupt" }));
      editor.on("SIGTSTP", () => {});
      editor.on("close", () => finish({ event: "end" }));
      this.open = { editor, keys };
      editor.prompt();
      this.feed();
      const withdraw = (): void => void setImmediate(() => typing || finish({ event: "withdrawn" }));
      if (follow(signal, over).aborted) withdraw();
      else over.signal.addEventListener("abort", withdraw);
    });
  }

  private readonly receive = (chunk: string): void => {
    if (!this.open && !this.pasting && chunk.includes("\x03")) {
      this.typedAhead = "";
      this.onInterrupt?.();
      return;
    }
    for (const piece of chunk.split(/(\x1b\[20[01]~)/)) {
      if (piece === PASTE_START || piece === PASTE_END) this.pasting = piece === PASTE_START;
      else this.typedAhead += this.pasting ? asOneLine(piece) : piece;
    }
    this.feed();
  };

  private readonly end = (): void => {
    this.ended = true;
    this.feed();
  };

  /** Hands over no more than a line, since the rest belongs to the next question. */
  private feed(): void {
    if (!this.open) return;
    const [line = ""] = /^[^\r\n]*(?:\r\n|[\r\n])?/.exec(this.typedAhead) ?? [];
    this.typedAhead = this.typedAhead.slice(line.length);
    const { keys } = this.open;
    // Node's editor takes several keys in one chunk for a paste, and adds them at the end wherever the cursor is.
    for (const [key] of line.matchAll(/\x1b(?:[[O][\d;]*)?[^]?|[^]/gu)) keys.write(key);
    if (this.ended && !/[\r\n]$/.test(line)) keys.end();
  }
}

function asOneLine(pasted: string): string {
  return pasted
    .replace(/\r\n?|\n/g, LINE_END)
    .replaceAll("\t", TAB)
    .replace(/[\x00-\x1f\x7f]/g, "");
}
