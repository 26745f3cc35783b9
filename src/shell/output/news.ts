import { LONGEST_SECRET, type Masker, TELLING_START } from "../../base/secrets.js";

/** `text` without an ending that looks like the start of a secret. */
export function withoutBegunSecret(text: string, masker: Masker): string {
  const stream = masker.stream();
  stream.push(Buffer.from(text.slice(-LONGEST_SECRET)));
  const begun = stream.flush().toString();
  return begun.length >= TELLING_START && text.endsWith(begun) ? text.slice(0, -begun.length) : text;
}

/** Masks a page's text, and passes on the part that was not shown before. */
export class News {
  private unfinished = "";
  /** What the page showed last time, and has yet to settle. */
  private shown = "";

  constructor(
    private readonly masker: Masker,
    private readonly emit: (text: string) => void,
  ) {}

  settled(text: string, redrawn: boolean): void {
    if (!text) return;
    const masked = this.masker.mask(this.unfinished + text);
    let end = masked.endsWith("\n") ? masked.length : Math.max(0, masked.length - LONGEST_SECRET);
    if (/[\udc00-\udfff]/.test(masked.charAt(end))) end--;
    this.unfinished = masked.slice(end);
    this.pass(masked.slice(0, end), redrawn);
  }

  /** Text that may yet change, and will come again. */
  visible(text: string, redrawn: boolean): void {
    const masked = withoutBegunSecret(this.masker.mask(this.unfinished + text), this.masker);
    this.pass(masked, redrawn);
    this.shown = masked;
  }

  /** Nothing that was begun or shown will come again. */
  end(): void {
    this.pass(this.unfinished, false);
    this.unfinished = this.shown = "";
  }

  private pass(text: string, redrawn: boolean): void {
    const { shown } = this;
    if (shown.startsWith(text)) {
      this.shown = shown.slice(text.length);
      return;
    }
    this.shown = "";
    let same = 0;
    while (same < shown.length && shown[same] === text[same]) same++;
    const lineStart = same && shown.lastIndexOf("\n", same - 1) + 1;
    if (same < shown.length || same === lineStart) this.emit(text.slice(lineStart));
    else if (text[same] === "\n") this.emit(text.slice(same + 1));
    else this.emit(text.slice(redrawn ? lineStart : same));
  }
}
