import { firstOfEach, groups } from "./lists.js";
import { type Entry, READ_LENGTH } from "./shapes.js";

/** A number that stands alone or has a unit, and is no part of a name, a date or an address. */
const QUANTITY = /(?<![\w./-]|\d:)\d+(?:\.\d+)?(?=[a-zµ]{0,3}(?![\w/-]|[.:]\d))/gi;
/** Fewer lines do not tell what is usual. */
const SAMPLE_MIN = 100;
const FAR_ABOVE = 10;
const EXCEPTIONS_MAX = { output: 20, shape: 3 };

/** For each number in a common shape, the line in which it is far above the usual, or departs from its one value. */
export function outliers(entries: Entry[]): Entry[] {
  const common = entries.filter(({ shape, wording }) => shape.count >= SAMPLE_MIN && /[a-z]/i.test(wording));
  return groups(common, (entry) => entry.shape).flatMap((lines) => {
    const rows = lines.map((entry) => ({ entry, numbers: entry.text.slice(0, READ_LENGTH).match(QUANTITY) ?? [] }));
    const tables = groups(rows, ({ numbers }) => numbers.length).filter((table) => table.length >= SAMPLE_MIN);
    return tables.flatMap((table) =>
      (table[0]?.numbers ?? []).flatMap((_, column) => {
        const at = outlierAmong(table.map(({ numbers }) => Number(numbers[column])));
        return table[at]?.entry ?? [];
      }),
    );
  });
}

/** The lines, if they are few enough to be exceptions among so many. Otherwise none. */
export const ifFew = (lines: Entry[], among: number, max = EXCEPTIONS_MAX.output): Entry[] =>
  lines.length <= Math.min(max, among / SAMPLE_MIN) ? lines : [];

/** The first line with each rare word, where the others keep to the same words. */
export function rareWordLines(entries: Entry[], among = entries.length, max = EXCEPTIONS_MAX.output): Entry[] {
  const having = entries.filter((one) => one.rareWord && one.severity !== "fine" && one.pattern.count > 0);
  const firsts = firstOfEach(having, (entry) => entry.rareWord);
  return ifFew(firsts, among, max);
}

/** The same within each shape, as for a word in the place of a number. */
export const rareWordLinesByShape = (entries: Entry[]): Entry[] =>
  groups(entries, (entry) => entry.shape).flatMap((lines) =>
    rareWordLines(lines, lines[0]?.shape.count, EXCEPTIONS_MAX.shape),
  );

/** An index, or -1. */
function outlierAmong(values: number[]): number {
  const sorted = Float64Array.from(values).sort();
  const margin = Math.floor(values.length / 100);
  const [low = 0, high = 0, highest = 0] = [sorted[margin], sorted.at(-1 - margin), sorted.at(-1)];
  if (low === high) return values.findIndex((value) => value !== low);
  return highest > FAR_ABOVE * high ? values.indexOf(highest) : -1;
}
