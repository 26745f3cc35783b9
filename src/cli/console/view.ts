import type { AgentEvent } from "../../agent/events.js";
import { concernsLead, eventText, labelled } from "../../report/event-text.js";
import type { Palette } from "../../report/palette.js";
import type { LineReader } from "./line-reader.js";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

/** Shows an agent's events at the console, with its words streaming in and a spinner while it thinks. */
export class ConsoleView {
  private spinner?: NodeJS.Timeout;
  private streamed = "";
  private midLine = false;
  /** A subagent's question has come between, so the rest of the words wait for the whole reply. */
  private interrupted = false;

  constructor(
    private readonly reader: LineReader,
    private readonly output: NodeJS.WriteStream,
    private readonly paint: Palette,
  ) {}

  readonly show = (event: AgentEvent): void => {
    if (event.type === "thinking" || event.type === "text") {
      if (event.lead) return;
      if (event.type === "text") this.stream(event.text);
      else this.spin();
    } else if (event.lead) {
      if (concernsLead(event)) this.print(labelled(event.agent, eventText(event, this.paint), this.paint));
    } else if (event.type === "reply" && event.text.trim().startsWith(this.streamed.trim())) {
      const rest = event.text.trim().slice(this.streamed.trim().length);
      this.print(eventText({ ...event, text: rest }, this.paint));
    } else this.print(eventText(event, this.paint));
  };

  /** Prints whole lines. With none, it only ends the spinner or the line being streamed. */
  readonly print = (text: string): void => {
    this.stopSpinner();
    if (this.midLine) this.output.write("\n");
    this.midLine = false;
    if (text) this.reader.print(text);
  };

  private stream(text: string): void {
    this.interrupted ||= this.reader.isAsking;
    if (this.interrupted) return;
    this.stopSpinner();
    this.output.write(this.paint.model(text));
    this.streamed += text;
    this.midLine = !text.endsWith("\n");
  }

  private spin(): void {
    this.print("");
    this.streamed = "";
    this.interrupted = this.reader.isAsking;
    if (!this.output.isTTY || this.interrupted) return;
    let frame = 0;
    this.spinner = setInterval(() => {
      const seconds = Math.floor((++frame * FRAME_MS) / 1000);
      this.output.write(`\r${this.paint.model(`${FRAMES.charAt(frame % FRAMES.length)} thinking ${seconds}s`)}`);
    }, FRAME_MS);
  }

  private stopSpinner(): void {
    if (!this.spinner) return;
    clearInterval(this.spinner);
    this.spinner = undefined;
    this.output.write("\r\x1b[K");
  }
}
