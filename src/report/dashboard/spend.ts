import { type Nanodollars, toDollars } from "../../base/money.js";
import type { Spending } from "../../store/types.js";
import { type Span, SPANS, type SpendPlot } from "./protocol.js";

const BUCKETS = 360;
const SERIES_MAX = 6;
/** A charge is committed a little after the time that it bears, so the latest buckets are read again. */
const SETTLING_MS = 60_000;

type Row = { agent: string; time: number; amount: Nanodollars };

/** Spend over time. It remembers each span, and asks the store only for what is new. */
export class SpendHistory {
  private readonly known = new Map<Span, { rows: Row[]; settledUntil: number }>();

  constructor(private readonly spending: Spending) {}

  /** With no span, the shortest in which something was spent. */
  async plot(wanted?: Span): Promise<SpendPlot> {
    for (const span of wanted ? [wanted] : (Object.keys(SPANS) as Span[])) {
      const bucketMs = (SPANS[span] * 3_600_000) / BUCKETS;
      const rows = await this.read(span, bucketMs);
      if (rows.length > 0) return { span, ...runningSums(rows, bucketMs) };
    }
    return { span: wanted ?? "1h", times: [], series: [] };
  }

  private async read(span: Span, bucketMs: number): Promise<Row[]> {
    const now = Date.now();
    const bucketOf = (time: number): number => time - (time % bucketMs);
    const start = bucketOf(now - BUCKETS * bucketMs);
    const known = this.known.get(span);
    const since = Math.max(start, known?.settledUntil ?? 0);
    const kept = known?.rows.filter(({ time }) => time >= start && time < since) ?? [];
    const rows = kept.concat(await this.spending.timeline({ since, bucketMs }));
    this.known.set(span, { rows, settledUntil: bucketOf(now - SETTLING_MS) });
    return rows;
  }
}

/** From the first spend until now. Past `SERIES_MAX`, the smaller spenders share one series. */
function runningSums(rows: Row[], bucketMs: number): Omit<SpendPlot, "span"> {
  const totals = new Map<string, Nanodollars>();
  for (const { agent, amount } of rows) totals.set(agent, (totals.get(agent) ?? 0) + amount);
  const ranked = [...totals].sort(([, a], [, b]) => b - a).map(([agent]) => agent);
  // By name, so that an agent keeps its colour when another overtakes it.
  const named = ranked.slice(0, ranked.length > SERIES_MAX ? SERIES_MAX - 1 : SERIES_MAX).sort();
  const names = ranked.length > named.length ? [...named, `${ranked.length - named.length} others`] : named;

  const first = rows[0]?.time ?? 0;
  const last = rows.at(-1)?.time ?? 0;
  const now = Math.max(Date.now(), last + 1);
  const length = Math.floor((now - first) / bucketMs) + 2;
  const times = Array.from({ length }, (_, i) => Math.min(now, first + i * bucketMs));
  const series = names.map((name, index) => {
    const steps = times.map(() => 0);
    for (const { agent, time, amount } of rows) {
      if (index < named.length ? agent !== name : named.includes(agent)) continue;
      // A bucket counts at its end.
      const end = (time - first) / bucketMs + 1;
      steps[end] = (steps[end] ?? 0) + amount;
    }
    let sum = 0;
    return { name, dollars: steps.map((step) => toDollars((sum += step))) };
  });
  return { times, series };
}
