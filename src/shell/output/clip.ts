import { estimateTokens, takeTokens } from "../../base/tokens.js";
import { findTrouble } from "./severity.js";
import type { Line } from "./sieve.js";

const NOTICE_TOKENS = 16;
/** Characters around an alarming word in the middle, and the most tokens that they can be. */
const EXCERPT = { before: 60, after: 100, tokens: 160 };

export const fits = (line: Line, tokenMax: number): boolean =>
  line.missing === 0 && (line.text.length <= tokenMax / 2 || takeTokens(line.text, tokenMax) === line.text);

const wellFormed = (piece: string): string => piece.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");

/** The two ends of a line that is over `tokenMax` and, if there is room, the first trouble between them. */
export function clip(line: Line, tokenMax: number): string {
  const { text, missing } = line;
  if (fits(line, tokenMax)) return text;
  const excerptRoom = missing === 0 && tokenMax > 3 * EXCERPT.tokens ? EXCERPT.tokens + NOTICE_TOKENS : 0;
  const room = Math.max(0, tokenMax - NOTICE_TOKENS - excerptRoom);
  // Where bytes are missing, the characters on either side may be broken.
  const reach = missing > 0 ? Math.floor(text.length / 4) : text.length;
  const head = wellFormed(takeTokens(text, room * 0.75).slice(0, reach));
  let end = text.slice(Math.max(head.length, text.length - Math.min(reach, Math.ceil(room))));
  while (estimateTokens(end) > room / 4) end = end.slice(Math.ceil(end.length / 8));
  const tail = wellFormed(end);

  const notice = (cut: string): string => (cut || missing ? `[… ${missing + Buffer.byteLength(cut)} bytes …]` : "");
  const middle = text.slice(head.length, text.length - tail.length);
  const at = excerptRoom > 0 ? findTrouble(middle) : -1;
  if (at < 0) return head + notice(middle) + tail;
  const before = wellFormed(middle.slice(0, Math.max(0, at - EXCERPT.before)));
  const excerpt = wellFormed(middle.slice(before.length, at + EXCERPT.after));
  return head + notice(before) + excerpt + notice(middle.slice(before.length + excerpt.length)) + tail;
}
