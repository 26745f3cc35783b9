import { randomInt } from "node:crypto";
import { spentBy, startOfLast } from "./charges.js";
import { decideReservation } from "./reservation-rule.js";
import { insertReservation, lockAccount, orphansAmong, selectOpen, settle, writeOff } from "./reservations.js";
import type { Engine, Steps } from "./sql/engine.js";
import { keyOf } from "./sql/tables.js";
import type { Ledger, ReservationAnswer, ReservationRequest, Settlement } from "./types.js";

/** Nothing announces that a holder has died or a window has moved on, so a waiting call asks again this often. */
const ASK_AGAIN_MS = 1000;

/** The lease under which a ledger spends. */
export interface Spender {
  username: string;
  /** Throws if the lease is lost, and otherwise keeps it until the transaction ends. */
  fence(): Steps<void>;
  confirm(): Promise<void>;
}

export class StoredLedger implements Ledger {
  private readonly account: string;
  /** The reservations behind the last `contended` answer. */
  private obstacles: number[] = [];

  constructor(
    private readonly engine: Engine,
    private readonly accountName: string,
    private readonly spender?: Spender,
  ) {
    this.account = keyOf(accountName);
  }

  async reserve(request: ReservationRequest): Promise<ReservationAnswer> {
    const holder = await this.engine.holder();
    const answer = await this.engine.write(() => this.decide(request, holder));
    // This process may have been frozen, and replaced, while the answer was on its way.
    await this.spender?.confirm();
    return answer;
  }

  settle(id: number, settlement: Settlement): Promise<void> {
    return this.engine.write(() => settle({ account: this.account, id }, settlement, this.engine.now()));
  }

  async changed(signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    const { account, engine, obstacles } = this;
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    const check = async (): Promise<void> => {
      const open = new Set((await engine.read(() => selectOpen({ account }))).map(({ id }) => id));
      if (!obstacles.length || obstacles.some((id) => !open.has(id))) end();
    };
    // After a failure the caller asks again, and meets it there.
    const recheck = (): void => void check().catch(end);
    const unwatch = engine.watch({ kind: "ledger" }, recheck);
    const timer = setTimeout(end, ASK_AGAIN_MS);
    signal?.addEventListener("abort", end);
    recheck();
    await ended;
    signal?.removeEventListener("abort", end);
    clearTimeout(timer);
    unwatch();
    signal?.throwIfAborted();
  }

  private *decide(request: ReservationRequest, holder: number): Steps<ReservationAnswer> {
    const { account, spender } = this;
    if (spender) yield* spender.fence();
    yield* lockAccount(account);
    const now = this.engine.now();
    for (;;) {
      const open = yield* selectOpen({ account });
      const spent = yield* spentBy(account, now, request.limit.windowMs);
      const reserved = open.reduce((sum, { amount }) => sum + amount, 0);
      const decision = decideReservation(request, { spent, reserved });
      if (typeof decision === "number") return yield* this.grant(request, holder, decision);
      const orphans = yield* orphansAmong(open);
      yield* writeOff(orphans, now);
      if (orphans.length) continue;
      if (decision === "exhausted") return { state: decision, spent, ...(yield* this.relief(request, now)) };
      this.obstacles = open.map(({ id }) => id);
      return { state: decision };
    }
  }

  private *grant({ model, purpose }: ReservationRequest, holder: number, amount: number): Steps<ReservationAnswer> {
    const { account, accountName, spender } = this;
    const id = randomInt(1, 2 ** 48);
    const names = { account_name: accountName, agent_name: spender?.username ?? accountName };
    const lease = spender ? keyOf(spender.username) : null;
    yield* insertReservation({ account, id, holder, lease, ...names, model, purpose, amount });
    return { state: "granted", id, amount };
  }

  private *relief({ limit, least }: ReservationRequest, now: number): Steps<{ freesAt?: number }> {
    if (limit.windowMs === undefined || least > limit.amount) return {};
    const time = (yield* startOfLast(this.account, limit.amount - least)) ?? now;
    // The caller sleeps by its own clock, which may differ from the database's.
    return { freesAt: Math.ceil(time + limit.windowMs) + (Date.now() - this.engine.now()) };
  }
}
