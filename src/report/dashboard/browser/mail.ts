import type { MailPart, MailView } from "../protocol.js";
import { get, Queue } from "./api.js";
import { arrange, byId, fromServer, make } from "./dom.js";
import { stamp } from "./format.js";

/** As new mail comes, the quietest closed threads beyond this many leave the page. */
const THREADS_KEPT = 200;

/** One conversation, oldest mail first. Its bodies enter the page when it is opened. */
class Thread {
  private readonly summary = make("summary", "");
  private readonly list = make("div", "");
  private readonly earlier = make("button", "more", "Show earlier mail");
  private readonly letters = new Map<number, HTMLElement>();
  private mails: MailView[] = [];
  readonly element = make("details", "thread", this.summary, this.earlier, this.list);

  constructor(
    readonly id: number,
    queue: Queue,
  ) {
    this.element.addEventListener("toggle", () => this.draw());
    const loadEarlier = async (): Promise<void> =>
      this.add((await get<MailPart>("mail", { thread: id, before: this.mails[0]?.id })).mails);
    this.earlier.addEventListener("click", () => queue.add(loadEarlier));
  }

  get lastId(): number {
    return this.mails.at(-1)?.id ?? 0;
  }

  add(mails: MailView[]): void {
    const known = new Set(this.mails.map(({ id }) => id));
    const fresh = mails.filter(({ id }) => !known.has(id));
    if (fresh.length === 0) return;
    this.mails = [...this.mails, ...fresh].sort((a, b) => a.id - b.id);
    this.draw();
  }

  private draw(): void {
    const { mails } = this;
    const [first, last] = [mails[0], mails.at(-1)] as [MailView, MailView];
    const whole = first.id === this.id;
    const people = [...new Set(mails.flatMap(({ from, to }) => [from, ...to]))].join(", ");
    const count = mails.length > 1 || !whole ? [make("span", "count", `${mails.length}${whole ? "" : "+"}`)] : [];
    this.summary.replaceChildren(
      make("div", "head", make("strong", "", first.subject || "(no subject)"), ...count, stamp(last.time)),
      make("div", "about", people),
    );
    this.earlier.hidden = whole;
    if (!this.element.open) return;
    arrange(
      this.list,
      mails.map((mail) => this.letter(mail)),
    );
  }

  private letter({ id, from, to, time, bodyHtml }: MailView): HTMLElement {
    const known = this.letters.get(id);
    if (known) return known;
    const route = make("span", "about", make("b", "", from), ` → ${to.join(", ")}`);
    const letter = make("div", "letter", make("div", "head", route, stamp(time)), fromServer(bodyHtml));
    this.letters.set(id, letter);
    return letter;
  }
}

/** All mail, as threads, the most recently active first. */
export class MailPane {
  private readonly queue = new Queue();
  private readonly threads = new Map<number, Thread>();
  /** Every mail between these two ids is held. */
  private oldest = 0;
  private newest = 0;

  constructor() {
    byId("older-mail").addEventListener("click", () => this.queue.add(this.loadOlder));
  }

  show(lastMail: number): void {
    byId("no-mail").hidden = lastMail > 0;
    if (lastMail > this.newest) this.queue.add(this.loadNewer);
  }

  private readonly loadNewer = async (): Promise<void> => {
    const part = await get<MailPart>("mail", {});
    const joins = part.mails.some(({ id }) => id <= this.newest);
    if (!joins) {
      this.threads.clear();
      this.reach(part);
    }
    this.newest = part.mails[0]?.id ?? 0;
    this.add(part.mails, THREADS_KEPT);
  };

  private readonly loadOlder = async (): Promise<void> => {
    const part = await get<MailPart>("mail", { before: this.oldest });
    this.reach(part);
    this.add(part.mails, Infinity);
  };

  private reach({ mails, hasOlder }: MailPart): void {
    this.oldest = mails.at(-1)?.id ?? this.oldest;
    byId("older-mail").hidden = !hasOlder;
  }

  private add(mails: MailView[], threadsMax: number): void {
    for (const [id, own] of Map.groupBy(mails, ({ thread }) => thread)) {
      const thread = this.threads.get(id) ?? new Thread(id, this.queue);
      this.threads.set(id, thread);
      thread.add(own);
    }
    const threads = [...this.threads.values()].sort((a, b) => b.lastId - a.lastId);
    while (threads.length > threadsMax && !threads.at(-1)?.element.open) {
      const { id, lastId } = threads.pop() as Thread;
      this.threads.delete(id);
      this.oldest = lastId + 1;
      byId("older-mail").hidden = false;
    }
    arrange(
      byId("threads"),
      threads.map(({ element }) => element),
    );
  }
}
