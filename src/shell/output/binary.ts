/** Control characters that text has no use for, apart from separating fields as `find -print0` does. */
const CONTROL = String.raw`\x00-\x06\x10-\x1a\x1c-\x1f\x7f`;
const JUNK = new RegExp(`[${CONTROL}\ufffd]`);
/** Lone controls are separators, and undecodable bytes alone are another encoding. Side by side they are neither. */
const SIGN = new RegExp(`[${CONTROL}][${CONTROL}\ufffd]|\ufffd[${CONTROL}]`);
const SIGNS_NEEDED = 6;
const SIGN_SPACING = 96;
/** Executables hold pages of messages, so only a longer stretch of text ends binary data. */
const CLEAN_STRETCH = 4096;

/** Replaces each stretch of binary data with a notice, before its bytes can be taken for terminal commands. */
export class BinaryFilter {
  private held = "";
  /** Set while inside binary data. */
  private skipped: number | undefined;

  constructor(private readonly emit: (text: string) => void) {}

  /** Whether text with no control character would pass straight through. */
  get idle(): boolean {
    return this.held === "" && this.skipped === undefined;
  }

  write(text: string): void {
    this.held += text;
    while (this.skipped === undefined ? this.passText() : this.skipBinary());
  }

  flush(): void {
    this.endBinary();
    this.pass(this.held.length);
  }

  private pass(length: number): void {
    if (length > 0) this.emit(this.held.slice(0, length));
    this.held = this.held.slice(length);
  }

  /** False when more input is needed. */
  private passText(): boolean {
    const first = this.held.search(SIGN);
    if (first < 0) {
      this.pass(this.held.length - Number(JUNK.test(this.held.slice(-1))));
      return false;
    }
    this.pass(first);
    let end = 2;
    for (let signs = 1; signs < SIGNS_NEEDED; signs++) {
      const ahead = this.held.slice(end, end + SIGN_SPACING);
      const next = ahead.search(SIGN);
      if (next < 0) {
        if (ahead.length < SIGN_SPACING) return false;
        this.pass(end);
        return true;
      }
      end += next + 2;
    }
    this.skipped = 0;
    return true;
  }

  /** False when more input is needed. */
  private skipBinary(): boolean {
    const ahead = this.held.slice(0, CLEAN_STRETCH);
    if (!JUNK.test(ahead)) {
      if (ahead.length < CLEAN_STRETCH) return false;
      this.endBinary();
      return true;
    }
    let end = ahead.length;
    while (!JUNK.test(ahead.charAt(end - 1))) end--;
    this.skipped = (this.skipped ?? 0) + end;
    this.held = this.held.slice(end);
    return true;
  }

  private endBinary(): void {
    if (this.skipped === undefined) return;
    const size = this.skipped < 2000 ? `${this.skipped} bytes` : `${Math.round(this.skipped / 1000)} kB`;
    this.skipped = undefined;
    // The leading cancel ends any escape sequence that the data's first bytes happened to begin.
    this.emit(`\x18[binary data, about ${size}]`);
  }
}
