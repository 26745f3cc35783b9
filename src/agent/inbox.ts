import { EventEmitter, once } from "node:events";
import { estimateTokens, takeTokens } from "../base/tokens.js";
import type { AgentSettings } from "../config/types.js";
import type { Mail } from "../store/types.js";
import type { AgentStore, JournalEvent } from "./events.js";
import type { Transcript } from "./transcript.js";

const MAIL_BATCH = 50;

export function mailHeading({ id, from, to, subject }: Mail): string {
  return `mail ${id} from ${from} to ${to.join(", ")}: ${subject}`;
}

function mailEvent(mail: Mail, tokenMax: number): JournalEvent {
  const body = takeTokens(mail.body, tokenMax);
  const rest = body === mail.body ? "" : `; cut short, llmail read ${mail.id} has all of it`;
  const text = `[${mailHeading(mail)}]\n${body}\n[end of mail ${mail.id}${rest}]`;
  return { type: "message", kind: "mail", from: mail.from, text };
}

export function talkEvent(text: string): JournalEvent {
  return { type: "message", kind: "talk", from: "admin", text: `[admin says] ${text}` };
}

/** What has arrived for an agent: mail, and `talk` and `stop` from other processes. It asks the store only when woken. */
export class Inbox {
  private mail: Mail[] = [];
  private talks: { id: number; text: string }[] = [];
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private looking: Promise<void> = Promise.resolve();
  private lookQueued = false;
  private blackoutTurns = 0;
  private readonly unwatch: () => void;

  constructor(
    private readonly store: AgentStore,
    private readonly settings: Pick<AgentSettings, "username" | "mailBlackoutCycles">,
    private readonly transcript: Transcript,
    private readonly onStop: () => void,
  ) {
    this.unwatch = store.watch({ kind: "inbox", agent: settings.username }, () => void this.look());
    void this.look();
  }

  get mailCount(): number {
    return this.mail.length;
  }

  get talkCount(): number {
    return this.talks.length;
  }

  /** Whether the next turn would be given something. */
  get hasNews(): boolean {
    return this.talks.length > 0 || (this.mail.length > 0 && this.blackoutTurns <= 0);
  }

  /** Resolves when `condition` holds; it is tried again whenever the inbox may have changed. */
  async until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    await this.looking;
    while (!condition()) await once(this.changes, "change", { signal }).catch(() => signal.throwIfAborted());
  }

  /** Lets mail through at the next turn, since the agent has asked for it. */
  endBlackout(): void {
    this.blackoutTurns = 0;
  }

  /** Reads the store again. Wake-ups that come during one look share the next. */
  look(): Promise<void> {
    if (this.lookQueued) return this.looking;
    this.lookQueued = true;
    const read = async (): Promise<void> => {
      this.lookQueued = false;
      const { username } = this.settings;
      const orders = await this.store.control.pending(username);
      this.mail = await this.store.mail.undelivered(username, MAIL_BATCH);
      this.talks = orders.filter((order) => order.kind === "talk");
      if (orders.some((order) => order.kind === "stop")) this.onStop();
      this.changes.emit("change");
    };
    // A store that cannot be read fails the agent's next commit.
    return (this.looking = this.looking.then(read).catch(() => {}));
  }

  /** Puts what has arrived into the context, before a model turn. Mail beyond `tokenMax` waits for the next turn. */
  async deliver(tokenMax: number): Promise<boolean> {
    await this.looking;
    const events = this.talks.map(({ text }) => talkEvent(text));
    const deliveredMail: number[] = [];
    let left = tokenMax;
    for (const mail of this.blackoutTurns-- > 0 ? [] : this.mail) {
      left -= estimateTokens(`${mailHeading(mail)}${takeTokens(mail.body, tokenMax)}`) + 20;
      if (left < 0 && deliveredMail.length > 0) break;
      events.push(mailEvent(mail, tokenMax));
      deliveredMail.push(mail.id);
    }
    if (events.length === 0) return false;
    if (deliveredMail.length > 0) this.blackoutTurns = this.settings.mailBlackoutCycles;
    await this.transcript.record(events, { deliveredMail, obeyedOrders: this.talks.map(({ id }) => id) });
    await this.look();
    return true;
  }

  async close(): Promise<void> {
    this.unwatch();
    await this.looking;
  }
}
