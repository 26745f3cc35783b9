/** The same for `tokenMax`, `TokenMax`, `token_max` and `token-max`. */
export const folded = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");

/** The one of `names` that `name` is, letter case and separators aside. */
export function sameName(name: string, names: readonly string[]): string | undefined {
  if (names.includes(name)) return name;
  const wanted = folded(name);
  return names.find((known) => folded(known) === wanted);
}

/** The one of `names` that `name` looks like a slip for. */
export function likelyMeant(
  name: string,
  names: readonly string[],
  slipsAllowed = folded(name).length > 7 ? 2 : 1,
): string | undefined {
  const typed = folded(name);
  const near = names
    .filter((known) => Math.abs(folded(known).length - typed.length) <= slipsAllowed)
    .map((known) => ({ known, slips: slipsBetween(typed, folded(known)) }))
    .filter(({ slips }) => slips <= slipsAllowed)
    .sort((a, b) => a.slips - b.slips);
  // Words swapped or left off, as in `maxTokens` and `spendLimit`.
  const words = wordsOf(name);
  const hasWords = (known: string): boolean => words.every((word) => wordsOf(known).includes(word));
  return near[0]?.known ?? names.find(hasWords);
}

function wordsOf(name: string): string[] {
  return name.split(/[\s_-]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase().replace(/s$/, ""));
}

/** Edit distance, with two swapped letters as one slip. */
function slipsBetween(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const at = (i: number, j: number): number => rows[i]?.[j] ?? Infinity;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Infinity;
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]), swap));
    }
  }
  return at(a.length, b.length);
}
