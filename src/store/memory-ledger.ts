import { EventEmitter, once } from "node:events";
import type { Nanodollars } from "../base/money.js";
import { decideReservation } from "./reservation-rule.js";
import type { Ledger, ReservationAnswer, ReservationRequest, Settlement } from "./types.js";

/** A ledger for one job in one process. It loads no database, and has no rolling window. */
export class MemoryLedger implements Ledger {
  private readonly open = new Map<number, Nanodollars>();
  private readonly settlements = new EventEmitter().setMaxListeners(0);
  private lastId = 0;

  constructor(public spent: Nanodollars = 0) {}

  /** What open calls hold. */
  get reserved(): Nanodollars {
    return [...this.open.values()].reduce((sum, amount) => sum + amount, 0);
  }

  async reserve(request: ReservationRequest): Promise<ReservationAnswer> {
    const decision = decideReservation(request, this);
    if (decision === "contended") return { state: "contended" };
    if (decision === "exhausted") return { state: "exhausted", spent: this.spent };
    this.open.set(++this.lastId, decision);
    return { state: "granted", id: this.lastId, amount: decision };
  }

  async settle(id: number, settlement: Settlement): Promise<void> {
    if (settlement.state === "billed") this.spent += settlement.amount;
    if (settlement.state === "unknown") this.spent += this.open.get(id) ?? 0;
    this.open.delete(id);
    this.settlements.emit("settled");
  }

  async changed(signal?: AbortSignal): Promise<void> {
    if (this.open.size) await once(this.settlements, "settled", { signal }).catch(() => signal?.throwIfAborted());
  }
}
