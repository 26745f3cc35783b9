import type { AgentView, TranscriptPart } from "../protocol.js";
import { agentPath, get, Queue } from "./api.js";
import { byId, fromServer } from "./dom.js";
import { stamp } from "./format.js";

/** While it follows an agent, older entries leave the page, so that a tab can stay open for weeks. */
const ENTRIES_KEPT = 400;
const NEAR_END_PX = 60;

/** One agent's journal. It follows the end, and holds still while the reader is further up. */
export class Transcript {
  private readonly scroller = byId("journal");
  private readonly entries = byId("entries");
  private readonly queue = new Queue();
  private agent?: AgentView;
  /** The stretch that is on the page. */
  private held = { first: 1, last: 0 };
  private following = true;

  constructor() {
    let lastTop = 0;
    this.scroller.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = this.scroller;
      // Content that grows also puts the end out of sight; only going up means that the reader has left it.
      if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) this.following = true;
      else if (scrollTop < lastTop) this.following = false;
      lastTop = scrollTop;
      this.update();
    });
    this.entries.addEventListener("click", ({ target }) => {
      const summary = (target as Element).closest("details:not([open]) > summary");
      if (summary && this.scroller.scrollHeight > this.scroller.clientHeight) this.following = false;
    });
    new ResizeObserver(() => this.following && this.scrollToEnd()).observe(this.scroller);
    byId("older").addEventListener("click", () => this.queue.add(this.loadOlder));
    byId("latest").addEventListener("click", () => this.followEnd());
  }

  show(agent: AgentView): void {
    if (agent.username !== this.agent?.username) {
      this.entries.replaceChildren();
      this.held = { first: 1, last: 0 };
      this.following = true;
    }
    this.agent = agent;
    byId("no-entries").hidden = agent.head > 0;
    this.update();
  }

  followEnd(): void {
    this.following = true;
    this.scrollToEnd();
    this.update();
  }

  private get behind(): boolean {
    return (this.agent?.head ?? 0) > this.held.last;
  }

  private update(): void {
    byId("older").hidden = this.held.first <= 1;
    byId("latest").hidden = this.following || !this.behind;
    if (this.following && this.behind) this.queue.add(this.loadNewer);
  }

  private scrollToEnd(): void {
    this.scroller.scrollTop = this.scroller.scrollHeight;
  }

  /** Gives nothing if another agent was chosen meanwhile. */
  private async read(range: { after: number } | { before: number }): Promise<TranscriptPart | undefined> {
    const { held } = this;
    const part = await get<TranscriptPart>(agentPath(this.agent?.username ?? "", "transcript"), range);
    return held === this.held ? part : undefined;
  }

  private readonly loadNewer = async (): Promise<void> => {
    const part = this.behind && (await this.read({ after: this.held.last }));
    if (!part || !this.following) return;
    const { held, entries } = this;
    if (part.first > held.last + 1) {
      entries.replaceChildren();
      held.first = part.first;
    }
    held.last = part.last;
    entries.append(...part.entries.map(toElement));
    for (const old of [...entries.children].slice(0, -ENTRIES_KEPT) as HTMLElement[]) {
      held.first = Number(old.dataset.seq) + 1;
      old.remove();
    }
    byId("older").hidden = held.first <= 1;
    this.scrollToEnd();
  };

  private readonly loadOlder = async (): Promise<void> => {
    const part = await this.read({ before: this.held.first });
    if (!part) return;
    const fromEnd = this.scroller.scrollHeight - this.scroller.scrollTop;
    this.following = false;
    this.held.first = part.first;
    this.entries.prepend(...part.entries.map(toElement));
    this.update();
    this.scroller.scrollTop = this.scroller.scrollHeight - fromEnd;
  };
}

function toElement({ seq, html }: TranscriptPart["entries"][number]): HTMLElement {
  const element = fromServer(html).firstElementChild as HTMLElement;
  element.dataset.seq = `${seq}`;
  const time = element.querySelector("time");
  time?.replaceWith(stamp(Date.parse(time.dateTime)));
  return element;
}
