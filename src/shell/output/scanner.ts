export interface Sequences {
  /** Printable text, tabs and line ends. */
  text(text: string): void;
  /** One control character, or one whole escape sequence. A string (OSC, DCS) comes without its ending. */
  control(sequence: string): void;
}

/** The return of a CRLF counts as text, so that bulk output stays in one piece with `onlcr` on. */
const NEXT_CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)/g;
const COLOUR = /\x1b\[[0-?]{0,128}m/y;
const ESCAPE = /\x1b(?:\[[0-?]{0,128}[ -/]{0,4}[@-~]|[\]P_^X][^\x07\x18\x1b\n]*|[ -/]{0,4}[0-~])/y;
const UNFINISHED = /\x1b(?:\[[0-?]{0,128}[ -/]{0,4}|[\]P_^X][^\x07\x18\x1b\n]*|[ -/]{0,4})$/y;
/** Enough of a string to recognise a query. The rest may be a whole image. */
const STRING_KEPT = 160;

/** Splits a stream into text and controls, wherever its chunks end. Colours are dropped. */
export class Scanner {
  private unfinished = "";

  constructor(private readonly target: Sequences) {}

  /** Whether no escape sequence is under way. */
  get idle(): boolean {
    return this.unfinished === "";
  }

  write(chunk: string): void {
    const input = this.unfinished + chunk;
    this.unfinished = "";
    let text = "";
    for (let start = 0; start < input.length; ) {
      NEXT_CONTROL.lastIndex = start;
      const at = NEXT_CONTROL.test(input) ? NEXT_CONTROL.lastIndex - 1 : input.length;
      text += input.slice(start, at);
      if (at === input.length) break;
      start = at + 1;
      if (input[at] === "\x1b") {
        COLOUR.lastIndex = UNFINISHED.lastIndex = ESCAPE.lastIndex = at;
        if (COLOUR.test(input)) {
          start = COLOUR.lastIndex;
          continue;
        }
        if (UNFINISHED.test(input)) {
          this.unfinished = input.slice(at, at + STRING_KEPT);
          break;
        }
        if (ESCAPE.test(input)) start = ESCAPE.lastIndex;
      }
      if (text) this.target.text(text);
      text = "";
      this.target.control(input.slice(at, Math.min(start, at + STRING_KEPT)));
    }
    if (text) this.target.text(text);
  }
}
