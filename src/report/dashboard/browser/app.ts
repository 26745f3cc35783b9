import { formatDollars } from "../../../base/money.js";
import type { Snapshot } from "../protocol.js";
import { AgentList } from "./agent-list.js";
import { AgentPane } from "./agent-pane.js";
import { follow } from "./connection.js";
import { byId, make } from "./dom.js";
import { MailPane } from "./mail.js";
import { SpendPane } from "./spend.js";

/** Ties the panes to the server's state, the address and the keyboard. */
class Dashboard {
  private readonly list = new AgentList();
  private readonly agent = new AgentPane();
  private readonly spend = new SpendPane();
  private readonly mail = new MailPane();
  private snapshot?: Snapshot;

  constructor() {
    showPane(location.hash ? "transcript" : "agents");
    for (const tab of byId("tabs").querySelectorAll("button")) tab.addEventListener("click", () => showPane(tab.value));
    byId("agent-list").addEventListener("click", () => showPane("transcript"));
    addEventListener("hashchange", () => this.snapshot && this.show(this.snapshot));
    addEventListener("keydown", (event) => this.press(event));
  }

  show(snapshot: Snapshot): void {
    this.snapshot = snapshot;
    const { agents, totalDollars, lastMail } = snapshot;
    const running = agents.filter((agent) => agent.running);
    const chosen = agents.find(({ username }) => `#${username}` === location.hash) ?? running[0] ?? agents[0];
    if (chosen && location.hash !== `#${chosen.username}`) history.replaceState(null, "", `#${chosen.username}`);
    document.title = running.length > 0 ? `${running.length} running · naisys` : "naisys";
    byId("totals").replaceChildren(
      make("span", "", make("b", "", `${running.length}`), ` of ${agents.length} running`),
      make("span", "", make("b", "", formatDollars(totalDollars)), " spent"),
    );
    this.list.show(agents, chosen?.username);
    this.agent.show(chosen);
    this.spend.show(totalDollars);
    this.mail.show(lastMail);
  }

  private press(event: KeyboardEvent): void {
    const target = event.target as HTMLElement;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
    if (target.matches("input, textarea")) {
      if (event.key === "Escape") target.blur();
      return;
    }
    if (event.key === "j" || event.key === "k") this.list.move(event.key === "j" ? 1 : -1);
    else if (event.key === "/") showPane("agents", "filter");
    else if (event.key === "t") showPane("transcript", "words");
    else return;
    event.preventDefault();
  }
}

/** A window too narrow for every pane shows this one. */
function showPane(pane: string, focusId?: string): void {
  document.body.dataset.pane = pane;
  for (const tab of byId("tabs").querySelectorAll("button")) tab.ariaPressed = `${tab.value === pane}`;
  if (focusId) byId(focusId).focus();
}

const dashboard = new Dashboard();
await follow((snapshot) => dashboard.show(snapshot));
