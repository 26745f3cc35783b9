import { estimateTokens } from "../../base/tokens.js";
import { chooseFromDocument, chooseFromLog } from "./choose.js";
import { clip, fits } from "./clip.js";
import { Selection } from "./selection.js";
import { classify, type Entry, isDocument, TEMPLATE_LINES } from "./shapes.js";
import { CHARACTERS_PER_TOKEN_MAX, type Sifted } from "./sieve.js";

/** A run that costs less stays as it is, since a few blank or closing lines are part of a file's form. */
const RUN_TOKENS_MIN = 24;

function withRepeats(text: string, repeats: number): string {
  if (repeats === 1) return text;
  const counted = repeats > 3 && (repeats - 1) * estimateTokens(`${text}\n`) >= RUN_TOKENS_MIN;
  return counted ? `${text}\n[the same line ${repeats - 1} more times]` : Array<string>(repeats).fill(text).join("\n");
}

/** All of the text, with runs of identical lines counted, if that is within `tokenMax`. */
export function showWhole({ lines, lineCount }: Sifted, tokenMax: number): string | undefined {
  let [count, length] = [0, 0];
  for (const line of lines) {
    count += line.repeats;
    length += line.missing > 0 ? Infinity : line.text.length + 1;
  }
  if (count < lineCount || length > tokenMax * CHARACTERS_PER_TOKEN_MAX) return undefined;
  const whole = lines.map((line) => withRepeats(line.text, line.repeats)).join("\n");
  return estimateTokens(whole) <= tokenMax ? whole : undefined;
}

/** The most telling part of output that is over `tokenMax`, and a last line that says what is missing and where. */
export function abridge(sifted: Sifted, tokenMax: number, whereabouts: string | undefined): string {
  const { lineCount } = sifted;
  const entries = classify(sifted.lines, lineCount);
  const document = isDocument(entries);
  const notice = (left: number, errors: number): string => {
    const among = errors > 0 ? `, ${sifted.representative ? "" : "at least "}${errors} of them errors` : "";
    const what = left > 0 ? `${left} of ${lineCount} lines left out${among}` : "long lines cut";
    return `[${what}${whereabouts ? `; ${whereabouts}` : ""}]`;
  };
  const room = tokenMax - estimateTokens(notice(lineCount, lineCount)) - 1;

  const hugeCount = entries.filter((entry) => entry.text.length > room / 8 && !fits(entry, room / 2)).length;
  const hugeMax = Math.max(room / 16, room / 2 / Math.max(1, hugeCount));
  const ordinaryMax = document ? room / 2 : Math.max(room / 20, Math.min(60, room / 2));
  const texts = new Map<Entry, string>();
  const textOf = (entry: Entry): string => {
    const text =
      texts.get(entry) ?? withRepeats(clip(entry, fits(entry, room / 2) ? ordinaryMax : hugeMax), entry.repeats);
    texts.set(entry, text);
    return text;
  };
  const select = (): Selection => new Selection(entries, room, (entry) => estimateTokens(`${textOf(entry)}\n`));

  let selection = select();
  if (hugeCount === 0 || !entries.every(selection.allow(1))) {
    selection = select();
    (document ? chooseFromDocument : chooseFromLog)(selection);
    selection.closeCheapGaps();
  }

  const { chosen } = selection;
  let [left, errors] = [lineCount, 0];
  for (const pattern of new Set(entries.filter(isError).map((entry) => entry.pattern))) errors += pattern.count;
  for (const entry of chosen) {
    left -= entry.repeats;
    if (isError(entry) && entry.pattern.count > 0) errors -= entry.repeats;
  }
  const parts = chosen.size > 0 ? layOut(selection, lineCount, textOf, !document && sifted.representative) : [];
  return [...parts, notice(left, document ? 0 : errors)].join("\n");
}

const isError = (entry: Entry): boolean => entry.severity === "error";

/** The chosen lines, with a notice for each gap. A gap is `similar` if it has only common shapes that are shown somewhere. */
function layOut(selection: Selection, lineCount: number, textOf: (entry: Entry) => string, folds: boolean): string[] {
  const shapes = new Set([...selection.chosen].map((entry) => entry.shape));
  const parts: string[] = [];
  let next = 1;
  let similar = folds;
  const gapBefore = (number: number): void => {
    if (number === next) return;
    const range = number - next === 1 ? `line ${next}` : `lines ${next}-${number - 1}`;
    parts.push(`[${range}${similar ? ": similar" : " left out"}]`);
  };
  for (const entry of selection.entries) {
    if (selection.chosen.has(entry)) {
      gapBefore(entry.number);
      parts.push(textOf(entry));
      next = entry.number + entry.repeats;
      similar = folds;
    } else similar &&= (shapes.has(entry.shape) && entry.shape.count >= TEMPLATE_LINES) || entry.text === "";
  }
  gapBefore(lineCount + 1);
  return parts;
}
