import { setTimeout as delay } from "node:timers/promises";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Sleeps for any length of time (one timer overflows after 24 days). Rejects with the signal's reason. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  for (let left = ms; left > 0; left -= LONGEST_TIMER_MS) {
    await delay(Math.min(left, LONGEST_TIMER_MS), undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
}

/** Whether `work` finished in time. It gets a signal that aborts when the time is up, or when `signal` does. */
export async function within(
  ms: number,
  signal: AbortSignal | undefined,
  work: (stop: AbortSignal) => Promise<unknown>,
): Promise<boolean> {
  const over = new AbortController();
  try {
    return await Promise.race([work(over.signal).then(() => true), sleep(ms, follow(signal, over)).then(() => false)]);
  } finally {
    over.abort();
  }
}

/** `controller`'s signal, which from now on also aborts with `signal`. Unlike `AbortSignal.any`, it leaks nothing. */
export function follow(signal: AbortSignal | undefined, controller: AbortController): AbortSignal {
  if (signal?.aborted) controller.abort(signal.reason);
  signal?.addEventListener("abort", () => controller.abort(signal.reason), { signal: controller.signal });
  return controller.signal;
}

/** Runs work one piece at a time, in the order given. A failure is only its own caller's. */
export class Queue {
  private last: Promise<unknown> = Promise.resolve();

  add<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const result = this.last.then(work);
    this.last = result.catch(() => {});
    return result;
  }

  /** Resolves when all that was added so far has ended. */
  async drained(): Promise<void> {
    await this.last;
  }
}

/** `2027-01-04 15:30:00` in the local zone. `toLocaleString` would spend 15 ms and some megabytes on loading locales. */
export function localTime(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace("T", " ");
}
