import { fenceFor, printable } from "../../base/text.js";
import { LINK_NUMBER } from "./marks.js";

/** Soft hyphens, zero-width spaces and tag characters: people cannot see them, but a model pays for and obeys them. */
const INVISIBLE = /[\u00ad\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu;
const INDENT_MAX = 12;
/** Keeps a bracket in code from being escaped with the prose around it. */
const CODE_BRACKET = "\x03";

const clean = (text: string): string => printable(text.replace(INVISIBLE, ""));

/** Text of a page on one line, safe for a terminal. */
export const inline = (text: string): string => clean(text.replace(/\s+/g, " ")).trim();

/** Collects a page's text in lines, collapsing white space as a browser does. */
export class Writer {
  /** Grows whenever something visible is written. */
  written = 0;
  private readonly lines: string[] = [];
  private line = "";
  private space = false;
  /** Waits for the line's first word, so that an empty item or heading leaves nothing behind. */
  private lead = "";
  private marks = "";
  private indent = 0;
  /** Set within `oneLine`: what parts its blocks, and `written` at its start. */
  private flat?: { separator: string; since: number };
  private separator = "";
  private inCell = false;

  words(text: string): void {
    if (/^\s/.test(text)) this.space = true;
    this.put(this.inCell ? inline(text).replaceAll("|", "\\|") : inline(text));
    if (/\s/.test(text.slice(-1))) this.space = true;
  }

  /** Writes text that is already safe, after a space. */
  word(text: string): void {
    this.space = true;
    this.put(text);
  }

  /** Like `word`, but white space that was due comes after it. */
  suffix(text: string): void {
    const { space } = this;
    this.word(text);
    this.space = space;
  }

  code(text: string): void {
    const code = inline(text).replaceAll("[", CODE_BRACKET);
    if (/^\s/.test(text)) this.space = true;
    this.put(code.includes("`") ? `\`\` ${code} \`\`` : code && `\`${code}\``);
    if (/\s/.test(text.slice(-1))) this.space = true;
  }

  codeBlock(text: string): void {
    const code = clean(text).replace(/^\n+/, "").trimEnd();
    if (!code) return;
    const fence = fenceFor(code);
    this.endLine();
    this.lines.push(this.marks + fence, code, fence);
    this.marks = "";
    this.written++;
  }

  /** Puts an unseen mark at the start of the current or next line. */
  mark(mark: string): void {
    this.marks += mark;
  }

  endLine(): void {
    this.space = true;
    if (this.flat && this.written > this.flat.since) this.separator = this.flat.separator;
    if (this.flat || !this.line) return;
    this.lines.push(this.marks + this.line.replace(LINK_NUMBER, "\\[$1\\]").replaceAll(CODE_BRACKET, "["));
    this.line = this.marks = "";
  }

  /** Writes `content` on lines of its own: the first after `lead`, and the others further in by `indent`. */
  block(content: () => void, lead = "", indent = 0): void {
    this.endLine();
    const { lead: outerLead, written } = this;
    if (lead && !this.flat) this.lead = (outerLead || this.margin()) + lead;
    this.indent += indent;
    content();
    this.indent -= indent;
    this.endLine();
    if (this.written === written) this.lead = outerLead;
  }

  /** Writes `content` on one line, whatever blocks it holds. */
  oneLine(content: () => void, separator = ""): void {
    const { flat } = this;
    this.flat = { separator, since: this.written };
    this.line += this.separator;
    this.separator = "";
    content();
    this.separator = "";
    this.flat = flat;
  }

  /** Writes `content` as a table's cell, where a bar of its own must not pass for the cell's end. */
  cell(content: () => void): void {
    this.inCell = true;
    this.oneLine(content, ";");
    this.inCell = false;
  }

  text(): string {
    this.endLine();
    return this.lines.join("\n") + this.marks;
  }

  private margin(): string {
    return " ".repeat(Math.min(this.indent, INDENT_MAX));
  }

  private put(text: string): void {
    if (!text) return;
    if (!this.line) this.line = this.lead || this.margin();
    else if (this.space) this.line += `${this.separator} `;
    this.line += text;
    this.lead = this.separator = "";
    this.space = false;
    this.written++;
  }
}
