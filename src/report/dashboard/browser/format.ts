import { make } from "./dom.js";

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const MINUTE = new Intl.DateTimeFormat(undefined, { timeStyle: "short", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const compact = (count: number): string => COMPACT.format(count).toLowerCase();
export const minuteOf = (time: number): string => MINUTE.format(time);
export const dayOf = (time: number): string => DAY.format(time);

/** The time of day in the reader's zone, or the date if that is not today. */
export function stamp(time: number): HTMLTimeElement {
  const today = new Date(time).toDateString() === new Date().toDateString();
  const element = make("time", "", today ? CLOCK.format(time) : dayOf(time));
  element.title = FULL.format(time);
  return element;
}
