const pairsOf = (text: string): Set<string> => new Set(Array.from(text.matchAll(/(?=(..))/g), ([, pair = ""]) => pair));
const bare = (name: string): string => name.replace(/^.*\/|[^a-z\d]/gi, "").toLowerCase();

/** The model that `written` most resembles. Shared letter pairs find another version of it, as well as a slip. */
export function nearestModel(written: string, names: readonly string[]): string | undefined {
  const typed = pairsOf(`^${bare(written)}$`);
  const scored = names.map((name) => {
    const known = pairsOf(`^${bare(name)}$`);
    const shared = [...known].filter((pair) => typed.has(pair)).length;
    return { name, score: (2 * shared) / (known.size + typed.size) };
  });
  return scored.filter(({ score }) => score >= 0.4).sort((a, b) => b.score - a.score)[0]?.name;
}
