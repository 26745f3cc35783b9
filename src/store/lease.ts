import { markObeyed } from "./control.js";
import { append } from "./journal.js";
import { StoredLedger } from "./ledger.js";
import { markDelivered } from "./mail.js";
import { selectOpenOfLease, writeOff } from "./reservations.js";
import { announce, type Engine, lock, type Steps } from "./sql/engine.js";
import { query } from "./sql/query.js";
import { keyOf } from "./sql/tables.js";
import { type AgentStatus, type Change, type Entry, type Lease, LeaseLostError, type Ledger } from "./types.js";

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
  private readonly hold: Hold;

  constructor(
    private readonly engine: Engine,
    private readonly username: string,
    epoch: number,
    readonly movedFrom?: string,
  ) {
    this.hold = { key: keyOf(username), epoch };
  }

  commit(change: Change<Event>): Promise<Entry<Event>[]> {
    return this.engine.write(() => this.apply(change), this.hold.key);
  }

  ledger(account: string): Ledger {
    return new StoredLedger(this.engine, account, { username: this.username, fence: () => this.fence() });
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
    const time = this.engine.now();
    const [agent] = yield* advance({ ...status, key, epoch, count: events.length, now: time });
    if (!agent) throw this.lost();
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
    if (!(yield* selectHeld(this.hold)).length) throw this.lost();
  }

  private lost(): LeaseLostError {
    return new LeaseLostError(
      `This process no longer holds ${this.username}. See \`naisys status\` for where it runs.`,
    );
  }
}
