import { createInterface, type Interface } from "node:readline";
import { PassThrough, Writable } from "node:stream";
import { follow, Queue } from "../../base/time.js";
import { asPasted, isText, Keys } from "./keys.js";

const [PASTE_ON, PASTE_OFF] = ["\x1b[?2004h", "\x1b[?2004l"];
const HISTORY_SIZE = 1000;
const REDRAW_MS = 250;

export interface Question {
  /** Asked for again and again, until a key is pressed. */
  prompt: (typing: boolean) => string;
  /** Nothing is shown. */
  secret?: boolean;
  /** The standing prompt: it has a history, and while its line is empty it lets other questions go first. */
  standing?: boolean;
  /** Called when its turn has come. */
  onOpen?: () => void;
  /** Ends the question; the standing one only if the person has not begun to type. */
  signal?: AbortSignal;
}

export type Reply = { line: string } | { event: "interrupt" | "end" | "withdrawn" };

export const isYes = (reply: Reply): boolean => "line" in reply && /^y(es)?$/i.test(reply.line.trim());

interface Open {
  question: Question;
  editor: Interface;
  press(key: string): void;
  endInput(): void;
  /** With no reply, it is asked again later. */
  finish(reply?: Reply): void;
}

/** The person's keyboard: line editing, history and paste while a question is open, and Ctrl-C while none is. */
export class LineReader {
  /** Hears Ctrl-C between questions. */
  onInterrupt?: () => void;
  /** No more input will come. */
  ended = false;
  private history: string[] = [];
  private readonly keys = new Keys();
  private open?: Open;
  private readonly queue = new Queue();
  private urgentQuestions = 0;

  constructor(
    private readonly input: NodeJS.ReadStream,
    private readonly output: NodeJS.WriteStream,
  ) {
    this.setModes(true);
    input.setEncoding("utf8").on("data", this.receive).on("end", this.end).on("error", this.end).resume();
  }

  get isAsking(): boolean {
    return this.open !== undefined;
  }

  /** Prints whole lines above the open question, if there is one. */
  print(text: string): void {
    const open = this.input.isTTY ? this.open : undefined;
    const rows = open && !open.question.secret ? open.editor.getCursorPos().rows : 0;
    if (open) this.output.write(`\r${rows > 0 ? `\x1b[${rows}A` : ""}\x1b[J`);
    // The editor goes up by as many rows as it drew before.
    this.output.write(`${text}\n${"\n".repeat(rows)}`);
    if (open?.question.secret) this.output.write(open.editor.getPrompt());
    else open?.editor.prompt(true);
  }

  /** One at a time, in order. */
  async ask(question: Question): Promise<Reply> {
    const urgency = question.standing ? 0 : 1;
    this.urgentQuestions += urgency;
    this.feed();
    const reply = await this.queue.add(() => this.askNow(question));
    this.urgentQuestions -= urgency;
    return reply ?? this.ask(question);
  }

  /** What was typed before a question that matters must not answer it. */
  forgetTypedAhead(): void {
    if (this.input.isTTY) this.keys.clear();
  }

  close(): void {
    if (!this.ended) this.setModes(false);
    this.keys.clear();
    this.open?.finish({ event: "end" });
    this.ended = true;
    this.input.off("data", this.receive).off("end", this.end).off("error", this.end).pause();
  }

  private setModes(editing: boolean): void {
    if (!this.input.isTTY) return;
    this.input.setRawMode(editing);
    if (this.output.isTTY) this.output.write(editing ? PASTE_ON : PASTE_OFF);
  }

  private async askNow(question: Question): Promise<Reply | undefined> {
    const { prompt, secret, standing, signal } = question;
    if (!standing && signal?.aborted) return { event: "withdrawn" };
    question.onOpen?.();
    const terminal = this.input.isTTY === true;
    const input = new PassThrough();
    const output = secret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : this.output;
    // The editor adds to the list that it is given.
    const history = standing && !secret ? this.history : [];
    const editor = createInterface({ input, output, terminal, history, historySize: HISTORY_SIZE });
    editor.setPrompt(prompt(false));
    if (secret) this.output.write(prompt(false));

    return new Promise((resolve) => {
      let typing = false;
      const over = new AbortController();
      const redraw = (): void => {
        if (prompt(typing) === editor.getPrompt()) return;
        editor.setPrompt(prompt(typing));
        if (terminal) editor.prompt(true);
      };
      const ticker = setInterval(redraw, REDRAW_MS);
      const finish = (reply?: Reply): void => {
        if (this.open?.editor !== editor) return;
        this.open = undefined;
        clearInterval(ticker);
        over.abort();
        const entered = reply && "line" in reply;
        if (!entered && editor.line) editor.write(null, { name: "end" });
        editor.close();
        if (secret || !terminal || !entered) this.output.write("\n");
        resolve(reply);
      };
      const press = (key: string): void => {
        if (!typing && !/^[\r\n]/.test(key)) {
          typing = true;
          redraw();
        }
        // Text goes in whole, as the editor measures its line again for every key.
        if (isText(key)) editor.write(key);
        else input.emit("data", key);
      };
      // A line left half typed at a terminal that has gone must not run.
      const endInput = (): void => (terminal ? finish({ event: "end" }) : void input.emit("end"));
      editor.on("line", (line) => finish({ line: asPasted(line) }));
      editor.on("SIGINT", () => finish({ event: "interrupt" }));
      editor.on("SIGTSTP", () => {});
      editor.on("close", () => finish({ event: "end" }));
      const withdraw = (): void => void setImmediate(() => (standing && typing) || finish({ event: "withdrawn" }));
      if (follow(signal, over).aborted) withdraw();
      else over.signal.addEventListener("abort", withdraw);
      this.open = { question, editor, press, endInput, finish };
      editor.prompt();
      this.feed();
    });
  }

  private readonly receive = (chunk: string): void => {
    this.keys.add(chunk);
    this.feed();
    if (!this.open && this.keys.takeInterrupt()) this.onInterrupt?.();
  };

  private readonly end = (): void => {
    this.ended = true;
    this.feed();
  };

  /** What is left when the question closes belongs to the next. */
  private feed(): void {
    while (this.open && !this.keys.isEmpty) this.open.press(this.keys.take());
    if (this.ended) return this.open?.endInput();
    if (this.urgentQuestions > 0 && this.open?.question.standing && !this.open.editor.line) this.open.finish();
    // A pipe may never end.
    if (this.input.isTTY || this.keys.isEmpty) this.input.resume();
    else this.input.pause();
  }
}
