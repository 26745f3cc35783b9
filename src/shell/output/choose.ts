import { firstOfEach, groups, inTurns } from "./lists.js";
import { ifFew, outliers, rareWordLines, rareWordLinesByShape } from "./outliers.js";
import type { Selection } from "./selection.js";
import { EXCERPT } from "./severity.js";
import { DOCUMENT_MARK, type Entry, hasTime, isCode } from "./shapes.js";

type Add = (entry: Entry) => boolean;

/** How many lines of a kind that was already shown end the start, the end or a piece of context. */
const REPEATS_SHOWN = 2;
/** Up to this many errors of one wording are each worth a line. Of more, a few stand for all. */
const ERRORS_LISTED = 40;
/** Of a family of common lines, a rare one is more likely an unusual name than an event. */
const ODD_PER_FAMILY = { rare: 12, common: 2 };
/** Up to this many errors of one shape are each worth their details. */
const ERRORS_EXPLAINED = 8;
const COMBINATIONS_MIN = 100;
const SHORT_GAP_LINES = 6;
/** A shape that first comes later than this, and then takes over, marks a change. */
const OPENING_LINES = 20;
const DETAIL_LINES = 16;
/** Enough to name the record or the file that a line of data or of a diff belongs to. */
const RECORD_LINES = { before: 4, after: 2 };
/** A compiler goes on to list every overload that it tried. */
const NOTES_SHOWN = 2;
/** Indented lines, source excerpts and blank lines belong to the line above. */
const CONTINUATION = /^(?:\s|\d+ +[| ]|$)/;

/** A reader of source or prose wants an unbroken start. Diagnostics count too, in case it was a log after all. */
export function chooseFromDocument(selection: Selection): void {
  const { entries } = selection;
  const quotesCode = entries.some(({ text }) => DOCUMENT_MARK.test(text));
  const errors = quotesCode ? [] : entries.filter(isDiagnostic);
  const addLast = selection.allow(errors.length > 0 ? 0.15 : 0.08);
  entries.toReversed().every(addLast);
  const add = selection.allow(0.25);
  for (const entry of firstOfEach(errors, (one) => one.wording)) addWithContext(selection, entry, add, 3);
  // Data and mechanical diffs repeat themselves, and the exception is what a reader is after.
  const exceptions = [...rareWordLines(entries), ...ifFew(oddLines(entries), entries.length)];
  for (const entry of ifFew([...new Set(exceptions)], entries.length)) {
    if (!add(entry)) continue;
    entries
      .slice(Math.max(0, entry.index - RECORD_LINES.before), entry.index)
      .reverse()
      .every(add);
    entries.slice(entry.index + 1, entry.index + 1 + RECORD_LINES.after).every(add);
  }
  entries.every(selection.allow(1));
}

/** Each step takes what it needs of its share, most telling lines first. What is left over stays unspent. */
export function chooseFromLog(selection: Selection): void {
  const { entries } = selection;
  const having = (...severities: string[]): Entry[] => entries.filter((one) => severities.includes(one.severity));
  const [errors, troubles] = [having("error"), having("trouble")];
  const byShape = (entry: Entry): unknown => entry.shape;
  const addEach = (lines: Entry[], share: number, detail: number): void => {
    const add = selection.allow(share);
    for (const entry of lines) addWithContext(selection, entry, add, detail);
  };

  addUntilRepetitive(entries.toReversed(), selection.allow(0.15), byShape);
  addUntilRepetitive(entries, selection.allow(0.1), byShape);
  const kinds = firstOfEach(errors, (entry) => entry.wording);
  const leading = rarestFirst(firstOfEach(errors, byShape));
  addEach([...leading, ...kinds], 0.3, 0);
  addEach(rarestFirst(firstOfEach(troubles, byShape)), 0.1, 0);
  addEach(
    [...leading, ...kinds].filter((entry) => selection.chosen.has(entry)),
    0.35,
    DETAIL_LINES,
  );
  addEach(rarestFirst(firstOfEach(having("warning"), byShape)), 0.12, 4);
  addEach([...onsets(entries), ...outliers(entries)], 0.08, 0);
  addEach([...rareWordLines(entries), ...rareWordLinesByShape(entries)], 0.1, 0);
  addEach(oddLines(entries), 0.25, 1);
  addEach(rarestFirst(firstOfEach(troubles, (entry) => entry.wording)).slice(0, ERRORS_LISTED), 0.15, 4);
  addEach(furtherExamples([...errors, ...troubles]), 0.3, 0);
  const few = errors.filter((entry) => entry.shape.count <= ERRORS_EXPLAINED && selection.chosen.has(entry));
  addEach(few, 0.25, DETAIL_LINES);

  const bridge = selection.allow(0.2);
  const mayTell = ({ severity, pattern, text }: Entry): boolean =>
    severity !== "fine" && (pattern.count <= ERRORS_LISTED || !text.trim());
  for (const gap of selection.gaps(SHORT_GAP_LINES)) if (gap.every(mayTell)) gap.every(bridge);

  const shown = new Set([...selection.chosen].map(byShape));
  const unseen = firstOfEach(entries, byShape).filter((entry) => !shown.has(entry.shape) && !isDetail(entry));
  addEach(
    firstOfEach(rarestFirst(unseen).reverse(), (entry) => entry.shape.family),
    0.1,
    0,
  );
  // With nothing amiss, lines that differ in their words are a listing, and are what was asked for.
  const logged = entries.filter(({ severity, text }) => severity !== "plain" || hasTime(text));
  if (errors.length < 3 && logged.length < entries.length / 10) {
    addUntilRepetitive(entries, selection.allow(selection.nearlyFits ? 0.7 : 0.3), (entry) => entry.pattern);
  }
}

/** Source that handles errors, and a licence in capitals, only look like one. */
const isDiagnostic = ({ severity, text }: Entry): boolean =>
  severity === "error" && /^(?! {4}|\t).*[a-z]/.test(text) && !isCode(text);

const isDetail = (entry: Entry): boolean => CONTINUATION.test(entry.text) || EXCERPT.test(entry.text);

const rarestFirst = (entries: Entry[]): Entry[] => entries.toSorted((a, b) => a.shape.count - b.shape.count);

/** Adds lines until they only repeat earlier ones. So a cycle of several lines is shown once. */
function addUntilRepetitive(entries: Iterable<Entry>, add: Add, kindOf: (entry: Entry) => unknown): void {
  const seen = new Set<unknown>();
  let repeats: Entry[] = [];
  for (const entry of entries) {
    if (seen.has(kindOf(entry))) {
      if (repeats.push(entry) <= 2 * REPEATS_SHOWN) continue;
      break;
    }
    seen.add(kindOf(entry));
    if (![...repeats, entry].every(add)) return;
    repeats = [];
  }
  repeats.slice(0, REPEATS_SHOWN).every(add);
}

/** Adds a line with up to `detail` lines on each side: what explains it, not what merely surrounds it. */
function addWithContext(selection: Selection, entry: Entry, add: Add, detail: number): void {
  if (!add(entry) || detail === 0) return;
  const explains = (other: Entry): boolean =>
    other.severity !== "fine" && (isDetail(other) || other.shape.count <= 3 * entry.shape.count + 2);
  for (const step of [1, -1] as const) {
    const run: Entry[] = [];
    let notes = 0;
    let next = selection.neighbour(entry, step);
    // The line before an error often names what was being done.
    if (next && step < 0 && detail === DETAIL_LINES) add(next);
    for (
      ;
      next && explains(next) && run.length < (step > 0 ? detail : detail / 4);
      next = selection.neighbour(next, step)
    ) {
      if (next.shape === entry.shape && next.severity !== "plain" && !isDetail(next) && step > 0) break;
      if (next.text.includes(": note: ") && ++notes > NOTES_SHOWN) break;
      run.push(next);
    }
    while (run.at(-1)?.text.trim() === "") run.pop();
    addUntilRepetitive(run, add, (other) => other.pattern);
  }
}

/** Lines of rare shapes, apart from those that only give the details of an error or a warning. */
function oddLines(entries: Entry[]): Entry[] {
  const rare = Math.max(3, Math.min(20, entries.length / 100));
  let underReport = false;
  const odd = entries.filter((entry) => {
    if (entry.severity !== "plain") underReport = entry.severity !== "fine";
    else if (!isDetail(entry)) underReport = false;
    // A pattern with no count marks a line that the sieve kept only as context.
    return entry.severity === "plain" && !underReport && entry.pattern.count > 0 && entry.shape.count <= rare;
  });
  const common = new Set(entries.filter((entry) => entry.shape.count > rare).map((entry) => entry.shape.family));
  // Where common words combine freely, as in a table, one more combination is no news.
  const combinations = odd.filter((entry) => !entry.rareWord);
  const telling =
    combinations.length > Math.max(COMBINATIONS_MIN, entries.length / 20) ? odd.filter((entry) => entry.rareWord) : odd;
  const distinct = rarestFirst(firstOfEach(telling, (entry) => entry.pattern)).filter((entry) => entry.text.trim());
  return inTurns(
    groups(distinct, (entry) => entry.shape.family).map((family) =>
      family.filter((entry, rank) => rank < ODD_PER_FAMILY[common.has(entry.shape.family) ? "common" : "rare"]),
    ),
  );
}

/** The first line of each shape that is most of what follows it. */
function onsets(entries: Entry[]): Entry[] {
  const end = entries.at(-1)?.number ?? 0;
  return firstOfEach(entries, (entry) => entry.shape).filter(
    ({ number, shape }) => number > OPENING_LINES && shape.count > Math.max(OPENING_LINES, (end - number) / 2),
  );
}

/** More errors with a wording that was shown: other files, other tests. */
function furtherExamples(errors: Entry[]): Entry[] {
  const lists = groups(errors, (entry) => entry.shape).map((group) => {
    const distinct = firstOfEach(group, (entry) => entry.text);
    if (group.every((entry) => entry.shape.count <= ERRORS_LISTED)) return distinct;
    const patterns = firstOfEach(distinct, (entry) => entry.pattern);
    return patterns.length <= ERRORS_LISTED ? patterns : patterns.slice(0, 8);
  });
  return inTurns(lists);
}
