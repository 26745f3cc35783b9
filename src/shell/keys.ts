/** The letter that ends each key's sequence. */
const CURSOR_KEYS = new Map(Object.entries({ up: "A", down: "B", right: "C", left: "D", home: "H", end: "F" }));
const FUNCTION_KEYS = new Map(Object.entries({ f1: "P", f2: "Q", f3: "R", f4: "S" }));
// biome-ignore format: a table
const NUMBERED_KEYS = new Map(Object.entries({
  ic: 2, insert: 2, dc: 3, delete: 3, ppage: 5, pageup: 5, pgup: 5, npage: 6, pagedown: 6, pgdn: 6,
  f5: 15, f6: 17, f7: 18, f8: 19, f9: 20, f10: 21, f11: 23, f12: 24,
}));
const PLAIN_KEYS = new Map(
  Object.entries({ enter: "\r", escape: "\x1b", tab: "\t", btab: "\x1b[Z", space: " ", bspace: "\x7f" }),
);
/** The kernel cuts a line at 4,095 bytes, and at 1,023 on macOS. A character has at most four. */
const LINE_PIECE = /[^\r\n]{250}(?=[^\r\n])/gu;

function press(word: string, applicationKeys: boolean): string | undefined {
  const [, prefix = "", key = ""] = /^((?:[CMS]-|\^)*)(.+)$/is.exec(word) ?? [];
  const [control, meta, shift] = [/C|\^/i, /M/i, /S/i].map((modifier) => modifier.test(prefix));
  const modifiers = prefix ? `;${1 + Number(shift) + 2 * Number(meta) + 4 * Number(control)}` : "";
  const name = key.toLowerCase();

  const letter = CURSOR_KEYS.get(name) ?? FUNCTION_KEYS.get(name);
  if (letter && modifiers) return `\x1b[1${modifiers}${letter}`;
  if (letter) return `\x1b${applicationKeys || FUNCTION_KEYS.has(name) ? "O" : "["}${letter}`;
  if (NUMBERED_KEYS.has(name)) return `\x1b[${NUMBERED_KEYS.get(name)}${modifiers}~`;
  if (shift && name === "tab") return PLAIN_KEYS.get("btab");

  let bytes = PLAIN_KEYS.get(name) ?? (prefix && key.length === 1 ? key : undefined);
  if (bytes === undefined) return undefined;
  if (shift) bytes = bytes.toUpperCase();
  if (control && /^[ @-_a-z]$/.test(bytes)) bytes = String.fromCharCode(bytes.charCodeAt(0) & 0x1f);
  else if (control) bytes = { "?": "\x7f", "/": "\x1f" }[bytes] ?? bytes;
  return meta ? `\x1b${bytes}` : bytes;
}

export interface Keystroke {
  bytes: string;
  /** Typed as it stands, and not the name of a key. */
  literal: boolean;
}

/** The words after `keys`. Quoted words are never names, and neighbouring plain words keep the space between them. */
export function parseKeys(text: string, applicationKeys: boolean): Keystroke[] {
  const strokes: Keystroke[] = [];
  let afterPlainWord = false;
  for (const [, gap, single, double, word = ""] of text.matchAll(/(\s*)(?:'([^']+)'(?!\S)|"([^"]+)"(?!\S)|(\S+))/g)) {
    const quoted = single ?? double;
    const pressed = quoted === undefined ? press(word, applicationKeys) : undefined;
    // Single characters are commands to a full-screen program: `keys d d` is `dd`.
    const plainWord = quoted === undefined && pressed === undefined && word.length > 1;
    const bytes = pressed ?? quoted ?? (plainWord && afterPlainWord ? gap + word : word);
    strokes.push({ bytes, literal: pressed === undefined });
    afterPlainWord = plainWord;
  }
  return strokes;
}

/**
 * Text and Enter. A line editor would take a tab for completion, and indent a Python block a second time, so those
 * are pasted. Other text is not: gdb, for one, takes pasted lines for a single command.
 */
export function lineToType(text: string, mayPaste: boolean): Keystroke[] {
  const line = { bytes: text.replace(/\r?\n$/, "").replace(/\r?\n/g, "\r"), literal: true };
  const key = (bytes: string): Keystroke => ({ bytes, literal: false });
  const pastes = mayPaste && /\t|:\r /.test(line.bytes);
  return pastes ? [key("\x1b[200~"), line, key("\x1b[201~\r")] : [line, key("\r")];
}

/** Lets long lines through a terminal that collects whole lines: Ctrl-D hands over what it has so far. */
export function inPieces(bytes: string): string {
  return bytes.replace(/[^\r\n]{1000,}/g, (line) => line.replace(LINE_PIECE, "$&\x04"));
}
