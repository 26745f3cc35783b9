import { formatDollars } from "../../../base/money.js";
import type { AgentView } from "../protocol.js";
import { make } from "./dom.js";
import { compact } from "./format.js";

const RESTING = /^(waiting|paused|idle|at the debug prompt)/;
const ENDINGS: Record<string, string> = {
  completed: "done",
  failed: "bad",
  stuck: "bad",
  "spend-limit": "bad",
  "turn-limit": "waiting",
  "time-limit": "waiting",
};
const NEARLY_FULL = 0.85;

export function stateBadge({ state, running, wanted }: AgentView): HTMLElement {
  const tone =
    ENDINGS[state] ?? (!(running || wanted) || state === "stopped" ? "off" : RESTING.test(state) ? "waiting" : "busy");
  return make("span", `state ${tone}`, state.replace("-", " "));
}

function gauge(label: string, used: string, limit: string, share: number): HTMLElement {
  const level = make("i", share >= NEARLY_FULL ? "high" : "");
  level.style.width = `${Math.min(1, share) * 100}%`;
  const figures = make("span", "figures", make("b", "", used), ` ${limit}`);
  return make("div", "gauge", make("span", "label", label), figures, make("div", "track", level));
}

export function gauges(agent: AgentView): HTMLElement[] {
  const { tokens, tokenMax, spentDollars, spendLimitDollars, spendLimitHours, lead } = agent;
  const window = spendLimitHours === undefined || lead ? "" : ` in ${spendLimitHours} h`;
  const limit = lead
    ? `of lead’s ${formatDollars(spendLimitDollars)}`
    : `of ${formatDollars(spendLimitDollars)}${window}`;
  return [
    gauge("Context", compact(tokens), `of ${compact(tokenMax)}`, tokens / tokenMax),
    gauge("Spent", formatDollars(spentDollars), limit, spentDollars / spendLimitDollars),
  ];
}
