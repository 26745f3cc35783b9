import { printable } from "../../base/text.js";

const SHOWN_LENGTH_MAX = 64_000;
/** A text is folded only when that hides a good deal more than it shows. */
const UNFOLDED = /^(?:[^\n]{0,160}\n?){1,14}/u;
const PREVIEW = /^(?:[^\n]{0,160}\n?){1,4}/u;
/** The end of an output is where its verdict and its status line are. */
const END_LINES = 3;
const END_LENGTH_MAX = 480;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export function escapeHtml(text: string): string {
  return printable(text).replace(/[&<>"]/g, (character) => ENTITIES[character] as string);
}

/** Any text as HTML of bounded size, with the middle of a long one folded away. `lead` is HTML. */
export function folded(whole: string, lead = ""): string {
  const text = shortened(whole.trimEnd());
  if (!text && !lead) return "";
  // A parser drops the first line end in a <pre>.
  const pre = (html: string): string => `<pre>\n${html}</pre>`;
  if (UNFOLDED.exec(text)?.[0] === text) return pre(lead + escapeHtml(text));
  const start = PREVIEW.exec(text)?.[0] ?? "";
  const end = text.slice(-END_LENGTH_MAX).split("\n").slice(1).slice(-END_LINES).join("\n");
  const middle = text.slice(start.length, text.length - end.length);
  const lines = middle.trimEnd().split("\n").length;
  const summary = lines > 1 ? `${lines} more lines` : `${middle.length} more characters`;
  const fold = `<details><summary>${summary}</summary>${pre(escapeHtml(middle))}</details>`;
  return pre(lead + escapeHtml(start)) + fold + (end && pre(escapeHtml(end)));
}

function shortened(text: string): string {
  const excess = text.length - SHOWN_LENGTH_MAX;
  if (excess <= 0) return text;
  const half = SHOWN_LENGTH_MAX / 2;
  return `${text.slice(0, half)}\n[${excess} characters are not shown]\n${text.slice(-half)}`.toWellFormed();
}
