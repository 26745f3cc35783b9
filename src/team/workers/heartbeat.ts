import { sleep } from "../../base/time.js";
import type { Claim, Placements } from "../../store/postgres/placements.js";

const BEAT_MS = 1000;
/** After a longer gap between beats, the database may have been away for everybody. */
const GAP_MS = 5000;
/** How long the others then get to renew their claims. */
const GRACE_MS = 4000;

export interface HeartbeatOptions {
  placements: Placements;
  claims(): Claim[];
  onLost(claim: Claim): void;
  onError(error: unknown): void;
}

/**
 * Renews a worker's claims until `signal` aborts, and frees those of workers that have fallen silent.
 * Only a worker that has been in steady contact judges others, so an outage of the database moves no agent.
 */
export async function beat(options: HeartbeatOptions, signal: AbortSignal): Promise<void> {
  const { placements } = options;
  let renewedAt = -Infinity;
  let steadySince = Infinity;
  let freeing: Promise<void> | undefined;
  while (!signal.aborted) {
    try {
      for (const claim of await placements.renew(options.claims())) options.onLost(claim);
      const now = performance.now();
      if (now - renewedAt > GAP_MS) steadySince = now;
      renewedAt = now;
      // Not awaited, so that a slow pass delays no beat.
      if (now - steadySince >= GRACE_MS) {
        freeing ??= placements
          .freeAbandoned()
          .catch((error: unknown) => options.onError(error))
          .finally(() => (freeing = undefined));
      }
    } catch (error) {
      options.onError(error);
    }
    await sleep(BEAT_MS, signal).catch(() => {});
  }
  await freeing;
}
