import { NaisysError } from "../../base/errors.js";
import { sleep } from "../../base/time.js";

const LONGEST_PAUSE_MS = 500;
/** A shorter absence is not worth a person's attention. */
const QUIET_MS = 1000;

/** Retries operations while the database is away, until the store closes. */
export class Patience {
  private closed = false;
  private told = false;
  private readonly running = new Set<Promise<unknown>>();

  constructor(
    /** What to tell a person of an error that will pass; nothing for any other. */
    private readonly absence: (error: unknown) => string | undefined,
    private readonly onNotice?: (text: string) => void,
  ) {}

  async persist<Result>(attempt: () => Result | Promise<Result>): Promise<Result> {
    if (this.closed) throw new NaisysError("The store is closed.");
    const operation = this.retry(attempt);
    this.running.add(operation);
    try {
      return await operation;
    } finally {
      this.running.delete(operation);
    }
  }

  /** Refuses new operations and further retries, and waits for the attempts under way. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled(this.running);
  }

  private async retry<Result>(attempt: () => Result | Promise<Result>): Promise<Result> {
    const started = Date.now();
    for (let pauseMs = 2; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      try {
        const result = await attempt();
        if (this.told && pauseMs > 2) this.tell(false, "The database is back.");
        return result;
      } catch (error) {
        const cause = this.absence(error);
        if (cause === undefined) throw error;
        if (this.closed) throw new NaisysError(`${cause} The store was closed while waiting for it.`);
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
