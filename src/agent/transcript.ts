import type { Masker } from "../base/secrets.js";
import type { Change, Lease } from "../store/types.js";
import { Context } from "./context.js";
import { type AgentEvent, type ContextFields, type JournalEvent, type LiveEvent, publish } from "./events.js";

/** The one way by which anything enters an agent's journal, its context and the view of whoever listens. */
export class Transcript {
  readonly context = new Context();
  private state = "starting";

  constructor(
    private readonly username: string,
    private readonly lease: Lease<JournalEvent>,
    private readonly masker: Masker,
    private readonly listener: (event: AgentEvent) => void,
  ) {}

  async record(events: JournalEvent[], change: Omit<Change<JournalEvent>, "events"> = {}): Promise<void> {
    const masked = this.masker.maskData({ ...change, events });
    this.state = change.status?.state ?? this.state;
    for (const event of masked.events) this.context.apply(event);
    const entries = await this.lease.commit({ ...masked, status: { ...masked.status, tokens: this.context.tokens } });
    for (const entry of entries) {
      const event = publish(entry);
      if (event) this.listener(event);
    }
  }

  /** Shows `state` in `naisys status`. */
  enter(state: string): Promise<void> {
    return this.record([], { status: { state } });
  }

  /** Shows `state` while `work` lasts, unless something else has set it meanwhile. */
  async during<Result>(state: string, work: () => Promise<Result>): Promise<Result> {
    const before = this.state;
    await this.enter(state);
    try {
      return await work();
    } finally {
      if (this.state === state) await this.enter(before);
    }
  }

  /** Tells the model something. */
  tell(text: string, context?: ContextFields): Promise<void> {
    return this.record([{ type: "message", kind: "notice", from: "runner", text: `[${text}]`, context }]);
  }

  /** Tells people something. A journal that cannot be written fails the next `record`, so nobody waits for this. */
  notify(text: string, level: "info" | "error" = "info"): void {
    this.record([{ type: "notice", level, text }]).catch(() => {});
  }

  announce(event: LiveEvent): void {
    this.listener({ ...event, agent: this.username, time: new Date().toISOString() });
  }
}
