import type { AgentView } from "../protocol.js";
import { agentPath, explain, post } from "./api.js";
import { gauges, stateBadge } from "./badges.js";
import { byId, make } from "./dom.js";
import { Transcript } from "./transcript.js";

const RECEIPT_MS = 8000;

/** The chosen agent: how it stands, its transcript, and talk and stop. */
export class AgentPane {
  private readonly transcript = new Transcript();
  private readonly words = byId<HTMLTextAreaElement>("words");
  /** Unsent words stay with the agent that they were meant for. */
  private readonly drafts = new Map<string, string>();
  private agent?: AgentView;
  private receiptTimer?: number;

  constructor() {
    const form = byId<HTMLFormElement>("talk");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.agent && !this.words.readOnly) void this.talk(this.agent);
    });
    this.words.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    });
    byId("stop").addEventListener("click", () => this.agent && this.offerStop(this.agent));
  }

  show(agent?: AgentView): void {
    byId("welcome").hidden = agent !== undefined;
    byId("chosen").hidden = agent === undefined;
    if (!agent) return;
    if (agent.username !== this.agent?.username) {
      if (this.agent) this.drafts.set(this.agent.username, this.words.value);
      this.words.value = this.drafts.get(agent.username) ?? "";
      this.words.placeholder = `Talk to ${agent.username}`;
      this.tell("");
    }
    if (JSON.stringify(agent) !== JSON.stringify(this.agent)) drawHeader(agent);
    this.agent = agent;
    this.transcript.show(agent);
  }

  private async talk({ username, running }: AgentView): Promise<void> {
    const receipt = `${username} will be told ${running ? "before its next turn" : "when it is started"}.`;
    this.words.readOnly = true;
    if (await this.order(agentPath(username, "talk"), receipt, this.words.value)) {
      this.drafts.delete(username);
      if (this.agent?.username === username) this.words.value = "";
      this.transcript.followEnd();
    }
    this.words.readOnly = false;
  }

  private offerStop({ username }: AgentView): void {
    byId("question").textContent = `Stop ${username}?`;
    byId("confirmed").onclick = () => void this.order(agentPath(username, "stop"), `${username} was told to stop.`);
    byId<HTMLDialogElement>("confirm").showModal();
  }

  private async order(path: string, receipt: string, body?: string): Promise<boolean> {
    // The store waits for an absent database.
    this.tell("Sending…");
    try {
      await post(path, body);
      this.tell(receipt);
      this.receiptTimer = setTimeout(() => this.tell(""), RECEIPT_MS);
      return true;
    } catch (error) {
      this.tell(`Not sent. ${explain(error)}`, "failure");
      return false;
    }
  }

  private tell(text: string, className = ""): void {
    clearTimeout(this.receiptTimer);
    Object.assign(byId("receipt"), { textContent: text, className });
  }
}

function drawHeader(agent: AgentView): void {
  const { username, title, lead, host, running, wanted, note, task, state, lastCommand } = agent;
  const facts = [title, lead && `works for ${lead}`, host && `${running ? "on" : "last on"} ${host}`, task];
  const about = make("p", "about", facts.filter(Boolean).join(" · "));
  about.title = about.textContent;
  const head = make("div", "head", make("h2", "", username), stateBadge(agent));
  byId("profile").replaceChildren(head, about, ...(note ? [make("p", "note", note)] : []));
  byId("gauges").replaceChildren(...gauges(agent));
  byId("stop").hidden = !running && !wanted;
  const doing = state === "running" ? [make("code", "", lastCommand)] : [];
  byId("activity").replaceChildren(...(running ? [stateBadge(agent), ...doing] : []));
}
