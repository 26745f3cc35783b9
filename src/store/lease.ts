import { markObeyed } from "./control.js";
import { append } from "./journal.js";
import { StoredLedger } from "./ledger.js";
import { createMailboxes, markDelivered } from "./mail.js";
import { selectOpenOfLease, writeOff } from "./reservations.js";
import { announce, type Engine, lock, type Steps } from "./sql/engine.js";
import { query } from "./sql/query.js";
import { keyOf } from "./sql/tables.js";
import {
  type AgentStatus,
  type Change,
  type Entry,
  type Lease,
  LeaseLostError,
  type Ledger,
  type Mailboxes,
} from "./types.js";

/** A worker is evicted only after a far longer silence than this. */
const TRUSTED_MS = 1000;

type Hold = { key: string; epoch: number };

const advance = query((db, args: Hold & Partial<AgentStatus> & { count: number; now: number }) =>
  db
    .updateTable("agents")
    .set((eb) => ({
      head: eb("head", "+", args.count),
      state: eb.fn<string>("coalesce", [eb.val(args.state), "state"]),
      tokens: eb.fn<number>("coalesce", [eb.val(args.tokens), "tokens"]),
      last_command: eb.fn<string>("coalesce", [eb.val(args.lastCommand), "last_command"]),
      updated_at: args.now,
    }))
    .where("key", "=", args.key)
    .where("epoch", "=", args.epoch)
    .returning("head"),
);

const selectHeld = query((db, { key, epoch }: Hold) =>
  db.selectFrom("agents").select("epoch").where("key", "=", key).where("epoch", "=", epoch),
);

const letGo = query((db, { key, epoch }: Hold) =>
  db
    .updateTable("agents")
    .set((eb) => ({ holder: null, epoch: eb("epoch", "+", 1) }))
    .where("key", "=", key)
    .where("epoch", "=", epoch)
    .returning("epoch"),
);

const selectProfile = query((db, { key }: { key: string }) =>
  db.selectFrom("profiles").select("profile").where("agent", "=", key),
);

const updateProfile = query((db, { key, profile }: { key: string; profile: string }) =>
  db.updateTable("profiles").set({ profile }).where("agent", "=", key),
);

export const lockAgent = (key: string): Steps<void> => lock(`agent ${key}`);

export class StoredLease<Event extends { type: string }> implements Lease<Event> {
  readonly mail: Mailboxes;
  private readonly hold: Hold;
  /** By the wall clock, which goes on while a machine is suspended. */
  private seenAt = 0;

  constructor(
    private readonly engine: Engine,
    private readonly username: string,
    epoch: number,
    readonly movedFrom?: string,
  ) {
    this.hold = { key: keyOf(username), epoch };
    this.mail = createMailboxes(engine, () => this.fence());
  }

  commit(change: Change<Event>): Promise<Entry<Event>[]> {
    return this.engine.write(() => this.apply(change), this.hold.key);
  }

  ledger(account: string): Ledger {
    const spender = { username: this.username, fence: () => this.fence(), confirm: () => this.confirm() };
    return new StoredLedger(this.engine, account, spender);
  }

  async confirm(): Promise<void> {
    // A second look covers a freeze during the first. More would never end on a slow database.
    for (let looks = 0; looks < 2 && Math.abs(Date.now() - this.seenAt) > TRUSTED_MS; looks++) {
      await this.engine.read(() => this.look());
    }
  }

  onLost(listener: () => void): () => void {
    const { engine, username } = this;
    return engine.watch({ kind: "inbox", agent: username }, () => {
      engine.read(() => this.look()).catch((error: unknown) => error instanceof LeaseLostError && listener());
    });
  }

  release(): Promise<void> {
    const { hold, engine } = this;
    return engine.write(function* () {
      yield* lockAgent(hold.key);
      if (!(yield* letGo(hold)).length) return;
      yield* writeOff(yield* selectOpenOfLease({ lease: hold.key }), engine.now());
      yield* announce({ kind: "journal" });
    }, hold.key);
  }

  private *apply({ events = [], status, profile, deliveredMail, obeyedOrders }: Change<Event>): Steps<Entry<Event>[]> {
    const { key, epoch } = this.hold;
    const asked = Date.now();
    const time = this.engine.now();
    const [agent] = yield* advance({ ...status, key, epoch, count: events.length, now: time });
    if (!agent) throw this.lost();
    this.seenAt = asked;
    const first = agent.head - events.length + 1;
    const entries = events.map((event, index) => ({ agent: this.username, seq: first + index, time, event }));
    yield* append(entries);
    if (deliveredMail) yield* markDelivered(key, deliveredMail);
    if (obeyedOrders) yield* markObeyed(key, obeyedOrders);
    for (const stored of profile ? yield* selectProfile({ key }) : []) {
      yield* updateProfile({ key, profile: JSON.stringify({ ...JSON.parse(stored.profile), ...profile }) });
    }
    yield* announce({ kind: "journal" });
    return entries;
  }

  private *fence(): Steps<void> {
    yield* lockAgent(this.hold.key);
    yield* this.look();
  }

  private *look(): Steps<void> {
    const asked = Date.now();
    if (!(yield* selectHeld(this.hold)).length) throw this.lost();
    this.seenAt = asked;
  }

  private lost(): LeaseLostError {
    this.seenAt = 0;
    return new LeaseLostError(
      `This process no longer holds ${this.username}. See \`naisys status\` for where it runs.`,
    );
  }
}
