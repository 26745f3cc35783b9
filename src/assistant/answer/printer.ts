import { printable, withoutReasoning } from "../../base/text.js";

/** Prints a reply as it streams in, without its reasoning and with nothing that could command the terminal. */
export class AnswerPrinter {
  private received = "";
  private shown = "";
  private style: (text: string) => string;

  /** `newStyle` gives a function that styles the pieces of one answer in turn. */
  constructor(
    private readonly write: (text: string) => void,
    private readonly newStyle: () => (text: string) => string,
  ) {
    this.style = newStyle();
  }

  push(delta: string): void {
    this.received += delta;
    // The last word may be the start of a tag.
    const end = Math.max(this.received.lastIndexOf(" "), this.received.lastIndexOf("\n"));
    if (end >= this.received.length - delta.length) this.show(this.received.slice(0, end));
  }

  /** Prints what is left of `whole`, and is then ready for another reply. */
  finish(whole = this.received): void {
    this.show(whole);
    this.endLine();
    this.received = "";
  }

  private show(reply: string): void {
    const text = printable(withoutReasoning(reply));
    // A closing tag with no opening one turns all that came before into reasoning.
    if (!text.startsWith(this.shown)) this.endLine();
    this.write(this.style(text.slice(this.shown.length)));
    this.shown = text;
  }

  private endLine(): void {
    if (this.shown) this.write(this.style("\n"));
    this.shown = "";
    this.style = this.newStyle();
  }
}
