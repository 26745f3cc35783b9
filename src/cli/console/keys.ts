const [PASTE_START, PASTE_END] = ["\x1b[200~", "\x1b[201~"];
/** The line editor holds one line, so a paste's line ends and tabs stand in it as these until it is sent. */
const [LINE_END, TAB] = ["␤", "␉"];
/** An Escape that nothing follows for this long was a key of its own. */
const ESCAPE_MS = 500;
const UNFINISHED_KEY = /\x1b(?:[[O][\d;]*)?$/;
/** One key, or a run of plain text. */
const NEXT_KEY = /^(?:\r\n|\x1b(?:[[O][\d;]*)?[ -\x7f]|[^\x00-\x1f\x7f]+|[^])/;

export const isText = (key: string): boolean => !/^[\x00-\x1f\x7f]/.test(key);

/** A line of the editor, as it was pasted. */
export const asPasted = (line: string): string => line.replaceAll(LINE_END, "\n").replaceAll(TAB, "\t");

function asOneLine(pasted: string): string {
  return pasted
    .replace(/\r\n|[\r\n\u2028\u2029]/g, LINE_END)
    .replaceAll("\t", TAB)
    .replace(/[\x00-\x1f\x7f]/g, "");
}

/** What has been typed and not yet used, in whole keys and whole pastes, however the terminal cut it into chunks. */
export class Keys {
  private ready = "";
  private unfinished = "";
  private paste?: string[];
  private lastChunkAt = 0;

  get isEmpty(): boolean {
    return this.ready === "";
  }

  add(chunk: string): void {
    // Ctrl-C gets out of a paste whose end was lost.
    if (chunk === "\x03") this.paste = undefined;
    const loneEscape = this.unfinished === "\x1b" && !this.paste && Date.now() - this.lastChunkAt > ESCAPE_MS;
    const text = loneEscape ? chunk : this.unfinished + chunk;
    this.lastChunkAt = Date.now();
    this.unfinished = UNFINISHED_KEY.exec(text)?.[0] ?? "";
    for (const piece of text.slice(0, text.length - this.unfinished.length).split(/(\x1b\[20[01]~)/)) {
      if (piece === PASTE_START) this.paste = [];
      else if (piece === PASTE_END) {
        this.ready += asOneLine(this.paste?.join("") ?? "");
        this.paste = undefined;
      } else if (this.paste) this.paste.push(piece);
      else this.ready += piece;
    }
  }

  take(): string {
    const [key = ""] = NEXT_KEY.exec(this.ready) ?? [];
    this.ready = this.ready.slice(key.length);
    return key === "\x1b" ? this.take() : key;
  }

  /** Whether Ctrl-C is among them. If so, it and all before it are dropped. */
  takeInterrupt(): boolean {
    const end = this.ready.lastIndexOf("\x03") + 1;
    this.ready = this.ready.slice(end);
    return end > 0;
  }

  clear(): void {
    this.ready = "";
  }
}
