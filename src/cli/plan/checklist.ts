import { stripVTControlCharacters } from "node:util";
import type { Masker } from "../../base/secrets.js";
import { oneLine, printable } from "../../base/text.js";
import { isOpen } from "../../plan/graph.js";
import type { StepRecord } from "../../plan/types.js";

const MARKS: Record<StepRecord["state"], string> = {
  pending: " ",
  needsApproval: "?",
  needsResponse: "?",
  running: ">",
  interrupted: "~",
  done: "x",
  failed: "!",
  dropped: "-",
};
const OUTPUT_LINES_SHOWN = 8;
const OUTPUT_WIDTH = 200;
/** Where nothing can be redrawn, a long step is mentioned this often. */
const REMINDER_SECONDS = 30;

const indent = (text: string): string => text.replace(/^/gm, "      ");

/** Shows the plan on stderr: redrawn in place at a terminal, and elsewhere as a line for each change. */
export class Checklist {
  private steps: StepRecord[] = [];
  private readonly startedAt = new Map<string, number>();
  private readonly stream = process.stderr;
  private readonly isLive = this.stream.isTTY && process.env.TERM !== "dumb";
  private readonly timer = setInterval(() => this.tick(), this.isLive ? 1000 : REMINDER_SECONDS * 1000).unref();
  private drawnRows = 0;
  /** What waits to be printed while a question is on the screen. */
  private held?: string[];

  constructor(private readonly masker: Masker) {}

  clean(text: string): string {
    return printable(this.masker.mask(text));
  }

  /** The whole plan, with every command in full: this is what the user agrees to. */
  present(title: string, steps: StepRecord[]): void {
    this.erase();
    this.steps = [];
    const entries = steps.map((step) => {
      const notes = [step.after?.length && `after ${step.after.join(", ")}`, step.independent && "independent"].filter(
        Boolean,
      );
      const heading = `${this.line(step)}${notes.length && isOpen(step) ? ` (${notes.join("; ")})` : ""}`;
      return isOpen(step) && step.tool !== "replan" ? `${heading}\n${indent(detailOf(step))}` : heading;
    });
    this.print([title, ...entries].join("\n"));
  }

  /** From here on the checklist stays below whatever is printed. */
  track(steps: StepRecord[]): void {
    this.steps = steps;
    this.draw();
  }

  started(step: StepRecord): void {
    const wasUndecided = this.steps.some(({ id, input }) => id === step.id && !input);
    this.startedAt.set(step.id, Date.now());
    this.update(step);
    if (wasUndecided && step.input && step.tool === "shell")
      this.print(`${this.line(step)}\n${indent(detailOf(step))}`);
    else if (!this.isLive) this.print(this.line(step));
  }

  ended(step: StepRecord): void {
    this.startedAt.delete(step.id);
    this.update(step);
    const lines = step.result && step.tool === "shell" ? this.masker.mask(step.result).split("\n") : [];
    const output = lines
      .slice(-OUTPUT_LINES_SHOWN)
      .map((line) => stripVTControlCharacters(line).slice(0, OUTPUT_WIDTH));
    if (lines.length > output.length) output.unshift(`… ${lines.length - output.length} earlier lines`);
    if (output.length || !this.isLive) this.print([this.line(step), ...output.map(indent)].join("\n"));
  }

  print(text: string): void {
    if (this.held) return void this.held.push(text);
    this.erase();
    this.stream.write(`${this.clean(text)}\n`);
    this.draw();
  }

  /** Keeps off the screen while `ask` has it. */
  async aside<Reply>(ask: () => Promise<Reply>): Promise<Reply> {
    this.erase();
    const held: string[] = (this.held = []);
    try {
      return await ask();
    } finally {
      this.held = undefined;
      for (const text of held) this.print(text);
      this.draw();
    }
  }

  /** Leaves the last state on the screen. */
  close(steps: StepRecord[] = this.steps): void {
    clearInterval(this.timer);
    this.startedAt.clear();
    if (this.steps.length) this.track(steps);
    this.steps = [];
    this.drawnRows = 0;
  }

  private update(step: StepRecord): void {
    this.track(this.steps.map((old) => (old.id === step.id ? step : old)));
  }

  private line({ id, text, state }: StepRecord): string {
    const seconds = Math.floor((Date.now() - (this.startedAt.get(id) ?? Infinity)) / 1000);
    const note =
      state === "dropped" || state === "interrupted"
        ? ` (${state})`
        : seconds > 0
          ? ` (still running, ${seconds}s)`
          : "";
    return `[${MARKS[state]}] ${id}: ${oneLine(this.masker.mask(text), 120)}${note}`;
  }

  private tick(): void {
    if (this.isLive) return this.draw();
    for (const step of this.steps) if (this.startedAt.has(step.id)) this.print(this.line(step));
  }

  private erase(): void {
    if (this.drawnRows) this.stream.write(`\x1b[${this.drawnRows}F\x1b[J`);
    this.drawnRows = 0;
  }

  private draw(): void {
    const { steps, stream } = this;
    if (!this.isLive || this.held || steps.length === 0) return;
    this.erase();
    // Rows that scroll off the screen could not be erased, so a long plan is shown from its current step.
    const room = Math.max(1, (stream.rows || 24) - 4);
    const current = steps.findIndex(isOpen);
    const first = Math.max(0, Math.min(current < 0 ? Infinity : current - 1, steps.length - room));
    const done = steps.filter((step) => step.state === "done").length;
    const total = steps.filter(isOpen).length + done;
    const rows = ["", `${done} of ${total} done`, ...steps.slice(first, first + room).map((step) => this.line(step))];
    // With wrapping off, each row takes one line whatever its width.
    stream.write(`\x1b[?7l${this.clean(rows.join("\n"))}\n\x1b[?7h`);
    this.drawnRows = rows.length;
  }
}

function detailOf({ tool, input }: StepRecord): string {
  if (!input) return "(the model decides this when its turn comes)";
  return tool === "shell" ? `$ ${String(input.command)}` : Object.values(input).join(" ");
}
