import type { AgentEvent } from "../agent/events.js";
import type { Inbox } from "../agent/inbox.js";
import { listed } from "../commands/llmail/directory.js";

interface Waiter {
  inbox: Inbox;
  tell(text: string): void;
}

/** Notices when every agent of this process waits for mail, so that none of them will ever send any. */
export class MailWaits {
  /** In the order in which they started, so a lead comes before its subagents. */
  private readonly running = new Set<string>();
  private readonly finished = new Set<string>();
  private readonly waiters = new Map<string, Waiter>();
  private readonly told = new Set<string>();

  /** With `onDeadlock`, each is told in turn and then it is called. Without, one is told. */
  constructor(private readonly onDeadlock?: () => void) {}

  started(username: string): void {
    this.running.add(username);
    this.finished.delete(username);
  }

  ended(username: string): void {
    if (this.running.delete(username)) this.finished.add(username);
    this.told.delete(username);
    void this.check();
  }

  hear(event: AgentEvent): void {
    // After mail or talk has reached someone, the next deadlock is a new one.
    if (event.type === "message" && event.kind !== "notice") this.told.clear();
  }

  watch(username: string, inbox: Inbox, signal: AbortSignal): Promise<string> {
    return new Promise((tell) => {
      const waiter = { inbox, tell };
      this.waiters.set(username, waiter);
      signal.addEventListener("abort", () => this.waiters.get(username) === waiter && this.waiters.delete(username));
      void this.check();
    });
  }

  private get allWait(): boolean {
    const { running, waiters } = this;
    const waits = (name: string): boolean => waiters.get(name)?.inbox.isEmpty === true;
    return running.size > 0 && waiters.size >= running.size && [...running].every(waits);
  }

  private async check(): Promise<void> {
    const { running, finished, waiters, told, onDeadlock } = this;
    if (!this.allWait || (!onDeadlock && running.size + finished.size < 2)) return;
    // Mail may be on its way to one of them.
    await Promise.all([...waiters.values()].map(({ inbox }) => inbox.look()));
    if (!this.allWait) return;

    const next = onDeadlock || told.size === 0 ? [...running].find((name) => !told.has(name)) : undefined;
    if (next === undefined) return onDeadlock?.();
    const others = [...running].filter((name) => name !== next);
    const words = [
      others.length > 0
        ? `No mail is coming: everyone is waiting for mail (you, ${listed(others)}).`
        : "No mail is coming: only you are left, waiting for mail.",
      finished.size > 0 && `Finished: ${listed([...finished].reverse())}.`,
      `Go on with the work, write to someone, or completetask.${onDeadlock ? " If all wait again, the run ends." : ""}`,
    ];
    told.add(next);
    waiters.get(next)?.tell(words.filter(Boolean).join(" "));
    waiters.delete(next);
  }
}
