import uPlot from "uplot";
import { formatDollars } from "../../../base/money.js";
import { type Span, SPANS, type SpendPlot } from "../protocol.js";
import { get, Queue } from "./api.js";
import { byId, make } from "./dom.js";
import { dayOf, minuteOf } from "./format.js";

const REST_MS = 1500;
const CLOCK_TICK_MS = 60_000;
const DAY_SECONDS = 86_400;
const AXIS_FONT = "11px system-ui, sans-serif";

const colour = (name: string) => (): string => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** The running sum of each agent's spend. */
export class SpendPane {
  private readonly box = byId("plot");
  private readonly queue = new Queue();
  /** Until the reader picks one, the server does. */
  private span?: Span;
  private totalDollars?: number;
  private due = false;
  private data?: SpendPlot;
  private plot?: uPlot;

  constructor() {
    for (const span of Object.keys(SPANS) as Span[]) {
      byId("spans")
        .appendChild(make("button", "", span))
        .addEventListener("click", () => {
          this.span = span;
          this.queue.add(this.load);
        });
    }
    new ResizeObserver(() => this.plot?.setSize(this.size())).observe(this.box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.plot?.redraw());
    setInterval(() => !document.hidden && this.queue.add(this.load), CLOCK_TICK_MS);
  }

  show(totalDollars: number): void {
    const changed = totalDollars !== this.totalDollars;
    this.totalDollars = totalDollars;
    if (!changed || this.due) return;
    const delay = this.data ? REST_MS : 0;
    this.due = true;
    setTimeout(() => {
      this.due = false;
      this.queue.add(this.load);
    }, delay);
  }

  private readonly load = async (): Promise<void> => {
    const data = await get<SpendPlot>("spend", { span: this.span });
    const sameLines = data.series.length === this.data?.series.length;
    this.data = data;
    for (const button of byId("spans").children) button.ariaPressed = `${button.textContent === data.span}`;
    this.box.hidden = data.series.length === 0;
    byId("no-spend").hidden = !this.box.hidden;
    const columns: uPlot.AlignedData = [
      data.times.map((time) => time / 1000),
      ...data.series.map(({ dollars }) => dollars),
    ];
    if (sameLines) this.plot?.setData(columns);
    else {
      this.plot?.destroy();
      this.plot = this.box.hidden ? undefined : new uPlot(this.options(data), columns, this.box);
    }
    this.drawLegend();
  };

  private size(): { width: number; height: number } {
    // Its pane may be out of view, with no size.
    return { width: this.box.clientWidth || 300, height: this.box.clientHeight || 150 };
  }

  /** The sums under the cursor, or the latest. */
  private drawLegend(): void {
    const index = this.plot?.cursor.idx ?? -1;
    const items = this.data?.series.map(({ name, dollars }, i) => {
      const item = make("li", "", make("span", "", name), make("b", "", formatDollars(dollars.at(index) ?? 0)));
      item.style.setProperty("--series", `var(--series-${i})`);
      return item;
    });
    byId("legend").replaceChildren(...(items ?? []));
  }

  private options({ series }: SpendPlot): uPlot.Options {
    const axis = { stroke: colour("faint"), font: AXIS_FONT, ticks: { show: false } };
    return {
      ...this.size(),
      padding: [10, 16, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false } },
      hooks: { setCursor: [() => this.drawLegend()] },
      scales: { y: { range: (_plot, _least, most) => [0, most * 1.05] } },
      axes: [
        { ...axis, size: 26, space: 64, grid: { show: false }, values: timeLabels },
        { ...axis, size: 56, grid: { stroke: colour("line"), width: 1 }, values: dollarLabels },
      ],
      series: [{}, ...series.map((_, i) => ({ stroke: colour(`series-${i}`), width: 2, points: { show: false } }))],
    };
  }
}

function timeLabels(_plot: uPlot, ticks: number[], _axis: number, _space: number, stepSeconds: number): string[] {
  const withSeconds = (time: number): string => new Date(time).toTimeString().slice(0, 8);
  const label = stepSeconds >= DAY_SECONDS ? dayOf : stepSeconds >= 60 ? minuteOf : withSeconds;
  return ticks.map((seconds) => label(seconds * 1000));
}

function dollarLabels(_plot: uPlot, ticks: number[], _axis: number, _space: number, step: number): string[] {
  const decimals = Number.isInteger(step) ? 0 : Math.max(2, `${step}`.split(".")[1]?.length ?? 0);
  return ticks.map((dollars) => `$${dollars.toFixed(decimals)}`);
}
