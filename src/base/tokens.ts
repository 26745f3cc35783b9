const [LOWER, UPPER, DIGIT, SPACE, MARK, WIDE] = [0, 1, 2, 3, 4, 5];
const LONGEST_WORD = 12;

const isSurrogate = (code: number): boolean => code >= 0xd800 && code <= 0xdfff;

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

/** What the dearest common tokenizers need: a token for each digit, mark or byte beyond ASCII, and little help in noise. */
function worstWeightOf(code: number, previousCode: number, wordLength: number): number {
  const kind = classOf(code);
  if (kind === WIDE) return code < 0x800 || isSurrogate(code) ? 2 : 3;
  if (kind === SPACE) return 0.3;
  if (kind === MARK) return code === previousCode ? 0.5 : 1;
  if (kind === DIGIT) return 1;
  return Math.max(weightOf(code, previousCode), wordLength > LONGEST_WORD ? 0.75 : 0.3);
}

/** Adds up the weights of the longest start of `text` within `tokenMax`. */
function weigh(text: string, weight: typeof worstWeightOf, tokenMax = Infinity): { tokens: number; start: string } {
  let tokens = 0;
  for (let i = 0, previous = 32, wordLength = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    wordLength = classOf(code) <= DIGIT ? wordLength + 1 : 0;
    tokens += weight(code, previous, wordLength);
    previous = code;
    if (tokens > tokenMax) return { tokens, start: text.slice(0, code >= 0xdc00 && code <= 0xdfff ? i - 1 : i) };
  }
  return { tokens: Math.ceil(tokens), start: text };
}

/** A token count with no tokenizer: linear in the text, and meant to err on the high side. */
export const estimateTokens = (text: string): number => weigh(text, weightOf).tokens;

/** The longest start of `text` within `tokenMax`. It never splits a character. */
export const takeTokens = (text: string, tokenMax: number): string => weigh(text, weightOf, tokenMax).start;

/** The count to go by where a limit must hold for text that may be anything: digits, base64, rare scripts, padding. */
export const worstTokens = (text: string): number => weigh(text, worstWeightOf).tokens;

/** `takeTokens` by that count. */
export const takeWorstTokens = (text: string, tokenMax: number): string => weigh(text, worstWeightOf, tokenMax).start;
