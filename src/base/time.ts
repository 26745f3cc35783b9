import { setTimeout as delay } from "node:timers/promises";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Sleeps for any length of time (one timer overflows after 24 days). Rejects with the signal's reason. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  for (let left = ms; left > 0; left -= LONGEST_TIMER_MS) {
    await delay(Math.min(left, LONGEST_TIMER_MS), undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
}
