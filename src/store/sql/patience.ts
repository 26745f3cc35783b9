import { NaisysError } from "../../base/errors.js";
import { sleep } from "../../base/time.js";
import { Lanes } from "./lanes.js";

const LONGEST_PAUSE_MS = 500;
/** A shorter absence is not worth a person's attention. */
const QUIET_MS = 1000;
/** How long `close` lets accepted operations go on trying. */
export const CLOSING_MS = 1000;

/** Retries operations while the database is away, until the store closes. */
export class Patience {
  private givesUpAt = Infinity;
  private told = false;
  private readonly running = new Set<Promise<unknown>>();
  private readonly lanes = new Lanes();

  constructor(
    /** What to tell a person of an error that will pass; nothing for any other. */
    private readonly absence: (error: unknown) => string | undefined,
    private readonly onNotice?: (text: string) => void,
  ) {}

  /** Operations in one `lane` run in order. */
  async persist<Result>(attempt: () => Result | Promise<Result>, lane?: string): Promise<Result> {
    if (this.givesUpAt < Infinity) throw new NaisysError("The store is closed.");
    const operation = lane === undefined ? this.retry(attempt) : this.lanes.join(lane, () => this.retry(attempt));
    this.running.add(operation);
    try {
      return await operation;
    } finally {
      this.running.delete(operation);
    }
  }

  /** Refuses new operations, and waits for the accepted ones to end or give up. */
  async close(): Promise<void> {
    this.givesUpAt = Math.min(this.givesUpAt, Date.now() + CLOSING_MS);
    await Promise.allSettled(this.running);
  }

  private async retry<Result>(attempt: () => Result | Promise<Result>): Promise<Result> {
    const started = Date.now();
    for (let pauseMs = 2; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      try {
        const result = await attempt();
        // While closing, an attempt may end without having asked.
        if (this.told && pauseMs > 2 && this.givesUpAt === Infinity) this.tell(false, "The database is back.");
        return result;
      } catch (error) {
        const cause = this.absence(error);
        if (cause === undefined) throw error;
        if (Date.now() >= this.givesUpAt) throw new NaisysError(`${cause} The store was closed while waiting for it.`);
        if (!this.told && Date.now() - started >= QUIET_MS) this.tell(true, `${cause} Waiting for it.`);
        await sleep(pauseMs * (1 - Math.random() / 2));
      }
    }
  }

  private tell(away: boolean, text: string): void {
    this.told = away;
    this.onNotice?.(text);
  }
}
