import type { ChalkInstance } from "chalk";
import { styleInline } from "./inline.js";

const FENCE = /^(\s*)(`{3,}(?=[^`]*$)|~{3,})(.*)$/;
const WHOLE_SPANS = /(`+)[^`]+\1|\*\*.+?\*\*|\*[^*\s][^*]*\*|\[[^\]]*\](\([^)]*\))?(?=[^(])/g;

/** How much of an unfinished line can be styled now: whole words, up to any markup that is still open. */
function settledLength(text: string): number {
  const opaque = text.replace(WHOLE_SPANS, (span) => "x".repeat(span.length));
  const open = opaque.search(/[`[]|\*(?! )|~~~|#/);
  return opaque.slice(0, open < 0 ? undefined : open).replace(/\s*\S*$/, "").length;
}

/** Styles Markdown as it arrives, so that a slow model's words show at once. The text must be printable. */
export class MarkdownStream {
  private line = "";
  private shown = 0;
  private fence?: { indent: string; mark: string };

  constructor(private readonly chalk: ChalkInstance) {}

  /** What can now be shown. A line end settles everything before it. */
  push(text: string): string {
    const lines = (this.line + text).split("\n");
    this.line = lines.pop() ?? "";
    const whole = lines.map((line) => this.finish(line)).join("");
    if (this.fence) return whole;
    const settled = this.shown + settledLength(this.line.slice(this.shown));
    // A list's mark is known only by the word after it.
    return /\w/.test(this.line.slice(0, settled)) ? whole + this.prose(this.line, settled) : whole;
  }

  private finish(line: string): string {
    const [, indent = "", mark, info] = FENCE.exec(line) ?? [];
    if (this.fence) {
      if (mark?.startsWith(this.fence.mark) && !info?.trim()) {
        this.fence = undefined;
        return "";
      }
      // With no margin, so that it can be copied.
      return `${this.chalk.cyan(line.startsWith(this.fence.indent) ? line.slice(this.fence.indent.length) : line)}\n`;
    }
    if (mark) {
      this.fence = { indent, mark };
      return "";
    }
    const heading = /^#{1,6} +(.*)/.exec(line)?.[1];
    const rest = heading ? this.chalk.bold(styleInline(heading, this.chalk)) : this.prose(line, line.length);
    this.shown = 0;
    return `${rest}\n`;
  }

  private prose(line: string, end: number): string {
    const text = line.replace(/^(\s*)[-*+] /, "$1• ").slice(this.shown, end);
    this.shown = end;
    return styleInline(text, this.chalk);
  }
}
