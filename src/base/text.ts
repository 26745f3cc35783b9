const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text that cannot command a terminal or reorder what is read: control characters are spelt out. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, (control) => {
    const code = control.charCodeAt(0);
    return code < 32 ? `^${String.fromCharCode(code + 64)}` : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

/** One literal word for sh, bash or zsh. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** `text` on one line of at most `width` characters. */
export function oneLine(text: string, width: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > width ? `${line.slice(0, width - 1).toWellFormed()}…` : line;
}

/** A Markdown fence that nothing in `code` can close. */
export function fenceFor(code: string): string {
  const longestRun = (code.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  return "`".repeat(longestRun + 1);
}

/** Fills `{name}` slots in one pass, so that a value is never read as a template. Other braces stay. */
export function fill(template: string, values: Record<string, string | number>): string {
  return template.replace(/\{(\w+)\}/g, (slot, name: string) =>
    Object.hasOwn(values, name) ? `${values[name]}` : slot,
  );
}

const CODE_OR_REASONING =
  /(`{3,})[^]*?(?:\1|$)|`[^`\n]+`|(?<!['"])<(think|thinking|reasoning)>[^]*?(?:<\/\2>|$)|(<\/(?:think|thinking|reasoning)>)(?!['"])/gi;

/** A reply without the `<think>` blocks that local reasoning models put in their text. A tag in code or quotes stays. */
export function withoutReasoning(text: string): string {
  let kept = "";
  let from = 0;
  for (const { 0: whole, 2: block, 3: loneEnd, index } of text.matchAll(CODE_OR_REASONING)) {
    if (!block && !loneEnd) continue;
    // Some chat templates open the block themselves, so only its end is seen.
    kept = block ? kept + text.slice(from, index) : "";
    from = index + whole.length;
  }
  return (kept + text.slice(from)).trim();
}

/** Rows as columns, each as wide as its widest cell. */
export function table(rows: (string | number)[][]): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, `${cell}`.length)));
  const line = (row: (string | number)[]): string => row.map((cell, i) => `${cell}`.padEnd(widths[i] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

/** Undefined where the text is no JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A mapping of keys to values, so not null or an array. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  const value = parseJson(text);
  return isObject(value) ? value : undefined;
}
