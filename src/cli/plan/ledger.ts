import type { Nanodollars } from "../../base/money.js";
import { MemoryLedger } from "../../store/memory-ledger.js";
import type { Ledger, ReservationAnswer, ReservationRequest, Settlement } from "../../store/types.js";

/** Holds one plan to its own limit, and records its calls in the store under an account that all such plans share. */
export class PlanLedger extends MemoryLedger {
  private readonly storedIds = new Map<number, number>();

  constructor(
    spent: Nanodollars,
    private readonly stored: Ledger,
    /** Called before the money is spent, so that a kill cannot lose count of it. */
    private readonly onReserve: () => void,
  ) {
    super(spent);
  }

  override async reserve(request: ReservationRequest): Promise<ReservationAnswer> {
    const answer = await super.reserve(request);
    if (answer.state !== "granted") return answer;
    try {
      this.onReserve();
      const limit = { amount: Number.MAX_SAFE_INTEGER };
      const recorded = await this.stored.reserve({ ...request, limit, wanted: answer.amount });
      if (recorded.state === "granted") this.storedIds.set(answer.id, recorded.id);
      return answer;
    } catch (error) {
      await super.settle(answer.id, { state: "free" });
      throw error;
    }
  }

  override async settle(id: number, settlement: Settlement): Promise<void> {
    await super.settle(id, settlement);
    const storedId = this.storedIds.get(id);
    if (storedId !== undefined) await this.stored.settle(storedId, settlement);
  }
}
