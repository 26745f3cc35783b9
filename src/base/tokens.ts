const [LOWER, UPPER, DIGIT, SPACE, MARK, WIDE] = [0, 1, 2, 3, 4, 5];

function classOf(code: number): number {
  if (code >= 97 && code <= 122) return LOWER;
  if (code >= 65 && code <= 90) return UPPER;
  if (code >= 48 && code <= 57) return DIGIT;
  if (code === 32) return SPACE;
  return code < 128 ? MARK : WIDE;
}

/** Tokenizers split where the kind of character changes, so prose is cheap, and hashes and base64 are dear. */
function weightOf(code: number, previousCode: number): number {
  const kind = classOf(code);
  const previous = classOf(previousCode);
  // Rules, borders and padding.
  if (code === previousCode && kind >= SPACE) return kind === WIDE ? 0.15 : 0.1;
  if (kind === WIDE) return code < 0x800 ? 0.5 : 1;
  if (kind === SPACE) return 0.25;
  if (kind === MARK) return previous === MARK ? 0.35 : 0.6;
  if (kind === DIGIT) return previous === DIGIT ? 0.34 : 1;
  if (kind === previous) return kind === LOWER ? 0.22 : 0.35;
  return previous === DIGIT || kind === UPPER ? 0.8 : 0.3;
}

/** A token count with no tokenizer: linear in the text, and meant to err on the high side. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let previous = 32;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    tokens += weightOf(code, previous);
    previous = code;
  }
  return Math.ceil(tokens);
}

/** The longest start of `text` within `tokenMax`. It never splits a character. */
export function takeTokens(text: string, tokenMax: number): string {
  let tokens = 0;
  let previous = 32;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    tokens += weightOf(code, previous);
    previous = code;
    if (tokens > tokenMax) return text.slice(0, code >= 0xdc00 && code <= 0xdfff ? i - 1 : i);
  }
  return text;
}
