import type { Entry } from "./shapes.js";

/** What the notice of one gap costs, at most. */
const GAP_TOKENS = 18;

/** The lines chosen so far, and what they and the gaps between them cost. */
export class Selection {
  readonly chosen = new Set<Entry>();
  private spent = GAP_TOKENS;

  constructor(
    readonly entries: Entry[],
    readonly tokenMax: number,
    private readonly costOf: (entry: Entry) => number,
  ) {}

  /** Whether all of the lines cost less than twice the budget, so that most of them could be shown. */
  get nearlyFits(): boolean {
    let cost = 0;
    return this.entries.every((entry) => (cost += this.costOf(entry)) < 2 * this.tokenMax);
  }

  /** Gives a way to add lines that refuses once they have cost `share` of the budget, or the budget is spent. */
  allow(share: number): (entry: Entry) => boolean {
    const limit = Math.min(this.tokenMax, this.spent + share * this.tokenMax);
    return (entry) => {
      if (this.chosen.has(entry)) return true;
      const cost = this.costOf(entry) + GAP_TOKENS * (1 - this.joins(entry, -1) - this.joins(entry, 1));
      if (this.spent + cost > limit) return false;
      this.spent += cost;
      this.chosen.add(entry);
      return true;
    };
  }

  /** The line next to this one in the output, unless the sieve dropped it. */
  neighbour(entry: Entry, step: 1 | -1): Entry | undefined {
    const other = this.entries[entry.index + step];
    if (!other) return undefined;
    const [first, second] = step > 0 ? [entry, other] : [other, entry];
    return first.number + first.repeats === second.number ? other : undefined;
  }

  /** The runs of at most `lineMax` lines that lie between two chosen ones. */
  gaps(lineMax: number): Entry[][] {
    return [...this.chosen].flatMap((entry) => {
      const gap: Entry[] = [];
      let next = this.neighbour(entry, 1);
      for (; next && !this.chosen.has(next) && gap.length <= lineMax; next = this.neighbour(next, 1)) gap.push(next);
      return next && gap.length > 0 && gap.length <= lineMax ? [gap] : [];
    });
  }

  /** Shows the lines of each gap that costs more to describe. */
  closeCheapGaps(): void {
    for (const gap of this.gaps(GAP_TOKENS)) {
      if (gap.reduce((cost, entry) => cost + this.costOf(entry), 0) > GAP_TOKENS) continue;
      for (const entry of gap) this.chosen.add(entry);
    }
  }

  private joins(entry: Entry, step: 1 | -1): number {
    const other = this.neighbour(entry, step);
    return Number(other ? this.chosen.has(other) : !this.entries[entry.index + step]);
  }
}
