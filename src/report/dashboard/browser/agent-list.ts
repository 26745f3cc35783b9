import type { AgentView } from "../protocol.js";
import { gauges, stateBadge } from "./badges.js";
import { arrange, byId, make } from "./dom.js";

const DEEPEST_INDENT = 4;

/** Every agent, with its subagents under it. Only rows that changed are drawn again. */
export class AgentList {
  private readonly filter = byId<HTMLInputElement>("filter");
  private readonly rows = new Map<string, { element: HTMLAnchorElement; drawn?: string }>();
  private agents: AgentView[] = [];
  private chosen?: string;

  constructor() {
    this.filter.addEventListener("input", () => this.show(this.agents, this.chosen));
    this.filter.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      this.go(this.matching()[0]);
    });
  }

  show(agents: AgentView[], chosen?: string): void {
    this.agents = agents;
    this.chosen = chosen;
    const shown = this.matching();
    arrange(
      byId("agent-list"),
      shown.map((agent) => this.row(agent)),
    );
    byId("no-agents").hidden = shown.length > 0;
    byId("no-agents").textContent = agents.length > 0 ? "No agent matches." : "No agent has run yet.";
  }

  /** Chooses the next or the previous one. */
  move(step: 1 | -1): void {
    const shown = this.matching();
    this.go(shown[shown.findIndex(({ username }) => username === location.hash.slice(1)) + step]);
  }

  private go(agent?: AgentView): void {
    const element = agent && this.rows.get(agent.username)?.element;
    element?.focus();
    element?.click();
  }

  private matching(): AgentView[] {
    const wanted = this.filter.value.trim().toLowerCase();
    return this.agents.filter(({ username, title, state, host = "" }) =>
      `${username} ${title} ${state} ${host}`.toLowerCase().includes(wanted),
    );
  }

  private row(agent: AgentView): HTMLElement {
    const row = this.rows.get(agent.username) ?? { element: make("a", "agent") };
    this.rows.set(agent.username, row);
    const { element } = row;
    const isChosen = agent.username === this.chosen;
    const drawn = JSON.stringify([agent, isChosen]);
    if (row.drawn === drawn) return element;
    row.drawn = drawn;
    element.href = `#${agent.username}`;
    element.ariaCurrent = isChosen ? "true" : null;
    element.classList.toggle("sub", agent.depth > 0);
    element.style.setProperty("--depth", `${Math.min(agent.depth, DEEPEST_INDENT)}`);
    element.replaceChildren(
      make("div", "head", make("strong", "", agent.username), stateBadge(agent)),
      make("div", "about", [agent.title, agent.host].filter(Boolean).join(" · ")),
      make("div", "gauges", ...gauges(agent)),
    );
    return element;
  }
}
