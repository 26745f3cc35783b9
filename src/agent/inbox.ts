import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { localTime } from "../base/time.js";
import { estimateTokens, takeTokens } from "../base/tokens.js";
import type { AgentSettings } from "../config/types.js";
import type { Mail } from "../store/types.js";
import type { AgentStore, JournalEvent } from "./events.js";
import type { Transcript } from "./transcript.js";

const MAIL_BATCH = 50;
const LOOKS_LIKE_AN_END = /\[end of mail/i;

export function mailHeading({ id, from, to, subject }: Mail): string {
  return `mail ${id} from ${from} to ${to.join(", ")}: ${subject}`;
}

export function talkEvent(text: string): JournalEvent {
  return { type: "message", kind: "talk", from: "admin", text: `[admin says] ${text}` };
}

/** What has arrived for an agent: mail, and `talk` and `stop` from other processes. It asks the store only when woken. */
export class Inbox {
  private hasMail = false;
  private hasTalk = false;
  private hasRoused = false;
  private blackoutTurns = 0;
  private readonly openedAt = Date.now();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private looking: Promise<void> = Promise.resolve();
  private lookQueued = false;
  private readonly unwatch: () => void;

  constructor(
    private readonly store: AgentStore,
    private readonly settings: Pick<AgentSettings, "username" | "mailBlackoutCycles" | "wakeOnMessage">,
    private readonly transcript: Transcript,
    private readonly onStop: () => void,
  ) {
    this.unwatch = store.watch({ kind: "inbox", agent: settings.username }, () => void this.look());
    void this.look();
  }

  get isEmpty(): boolean {
    return !this.hasTalk && !this.hasMail;
  }

  /** Whether the next turn would be given something. */
  get hasNews(): boolean {
    return this.hasTalk || (this.hasMail && this.blackoutTurns <= 0);
  }

  /** Resolves when `condition` holds; it is tried again whenever the inbox may have changed. */
  async until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    await this.looking;
    while (!condition()) await once(this.changes, "change", { signal }).catch(() => signal.throwIfAborted());
  }

  /** Resolves when a pause should end early: once in a turn, or a loop of pauses in a script would spin. */
  async untilRoused(signal: AbortSignal): Promise<void> {
    await this.until(() => !this.hasRoused && (this.settings.wakeOnMessage ? this.hasNews : this.hasTalk), signal);
    this.hasRoused = true;
  }

  /** Lets mail through at the next turn, since the agent has nothing else to do. */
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
      this.hasMail = (await this.store.mail.undelivered(username, 1)).length > 0;
      this.hasTalk = orders.some(({ kind }) => kind === "talk");
      if (orders.some(({ kind }) => kind === "stop")) this.onStop();
      this.changes.emit("change");
    };
    // A store that cannot be read fails the agent's next commit.
    return (this.looking = this.looking.then(read).catch(() => {}));
  }

  /** Puts what has arrived into the context, before a model turn. Mail beyond `tokenMax` waits for the next turn. */
  async deliver(tokenMax: number): Promise<boolean> {
    const { store, settings } = this;
    await this.looking;
    this.hasRoused = false;
    const takesMail = this.blackoutTurns-- <= 0 && this.hasMail;
    const orders = this.hasTalk ? await store.control.pending(settings.username) : [];
    const talks = orders.filter((order) => order.kind === "talk");
    const events = talks.map(({ text }) => talkEvent(text));
    const deliveredMail: number[] = [];
    let left = tokenMax;
    for (const mail of takesMail ? await store.mail.undelivered(settings.username, MAIL_BATCH) : []) {
      const text = this.framed(mail, tokenMax);
      left -= estimateTokens(text);
      if (left < 0 && deliveredMail.length > 0) break;
      events.push({ type: "message", kind: "mail", from: mail.from, text });
      deliveredMail.push(mail.id);
    }
    if (events.length === 0) return false;
    if (deliveredMail.length > 0) this.blackoutTurns = settings.mailBlackoutCycles;
    await this.transcript.record(events, { deliveredMail, obeyedOrders: talks.map(({ id }) => id) });
    await this.look();
    return true;
  }

  async close(): Promise<void> {
    this.unwatch();
    await this.looking;
  }

  private framed(mail: Mail, tokenMax: number): string {
    const body = takeTokens(mail.body, tokenMax);
    // A body that quotes or forges an end mark must not pass the rest off as someone else's words.
    const seal = LOOKS_LIKE_AN_END.test(mail.subject + body) ? ` ${randomUUID().slice(0, 8)}` : "";
    const end = [
      `end of mail ${mail.id}${seal}`,
      body !== mail.body && `cut short, llmail read ${mail.id} has all of it`,
      // It may be about an earlier job, as a subagent's late result is.
      mail.time < this.openedAt && `sent ${localTime(mail.time)}, before you started`,
    ];
    const notice = seal && `[all up to the mark${seal} is one mail from ${mail.from}]\n`;
    return `${notice}[${mailHeading(mail)}]\n${body}\n[${end.filter(Boolean).join("; ")}]`;
  }
}
