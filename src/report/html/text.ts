import { printable } from "../../base/text.js";

const SHOWN_LENGTH_MAX = 64_000;
/** A text is folded only when that hides a good deal more than it shows. */
const UNFOLDED = /^(?:[^\n]{0,160}\n?){1,14}/u;
const PREVIEW = /^(?:[^\n]{0,160}\n?){1,6}/u;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export function escapeHtml(text: string): string {
  return printable(text).replace(/[&<>"]/g, (character) => ENTITIES[character] as string);
}

/** Any text as HTML of bounded size, with all but the start of a long one folded away. `lead` is HTML. */
export function folded(whole: string, lead = ""): string {
  const text = shortened(whole.trimEnd());
  if (!text && !lead) return "";
  // A parser drops the first line end in a <pre>.
  const pre = (html: string): string => `<pre>\n${html}</pre>`;
  if (UNFOLDED.exec(text)?.[0] === text) return pre(lead + escapeHtml(text));
  const start = PREVIEW.exec(text)?.[0] ?? "";
  const rest = text.slice(start.length);
  const lines = rest.split("\n").length;
  const summary = lines > 1 ? `${lines} more lines` : `${rest.length} more characters`;
  return `${pre(lead + escapeHtml(start))}<details><summary>${summary}</summary>${pre(escapeHtml(rest))}</details>`;
}

function shortened(text: string): string {
  const excess = text.length - SHOWN_LENGTH_MAX;
  if (excess <= 0) return text;
  const half = SHOWN_LENGTH_MAX / 2;
  return `${text.slice(0, half)}\n[${excess} characters are not shown]\n${text.slice(-half)}`.toWellFormed();
}
