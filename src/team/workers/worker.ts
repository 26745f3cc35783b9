import { EventEmitter, once } from "node:events";
import { messageOf } from "../../base/errors.js";
import { sleep, within } from "../../base/time.js";
import type { Claim, Placements } from "../../store/postgres/placements.js";
import type { DeploymentSummary } from "../../store/types.js";
import { isDue } from "./course.js";
import { beat } from "./heartbeat.js";
import { Posting, type PostingOptions } from "./posting.js";
import { Suitability } from "./suitability.js";

const POLL_MS = 500;
/** Makes good a job that was withdrawn just as its agent was deployed again. */
const OFFER_AGAIN_MS = 5000;
const CLAIMS_AT_ONCE = 8;
/** Lets other workers get their share. */
const BETWEEN_CLAIMS_MS = 50;
const ERROR_GAP_MS = 60_000;

export interface WorkerOptions extends PostingOptions {
  placements: Placements;
  /** The most deployed agents at once. Their subagents take none. */
  slots: number;
  labels: string[];
}

/** Runs deployed agents, as many as it can claim. */
export class Worker {
  private readonly suitability: Suitability;
  private readonly postings = new Map<Claim, { posting: Posting; ended: Promise<void> }>();
  private readonly bell = new EventEmitter();
  private deployments = new Map<string, DeploymentSummary>();
  private outdated = true;
  private offered = { what: "", at: 0 };
  /** It grows while there is more to claim. Beginning at one lets idle workers share a small team. */
  private appetite = 1;
  private errorToldAt = -Infinity;

  constructor(private readonly options: WorkerOptions) {
    this.suitability = new Suitability(options.labels);
  }

  /** Works until `signal` aborts, then hands every agent over. */
  async run(signal: AbortSignal): Promise<void> {
    const { store, placements } = this.options;
    const unwatch = store.watch({ kind: "deployments" }, () => {
      this.outdated = true;
      this.bell.emit("ring");
    });
    const onError = (error: unknown): void => this.tellError(error);
    const onLost = (claim: Claim): void => this.postings.get(claim)?.posting.leave("Its worker lost its claim.");
    const gone = new AbortController();
    const beating = beat({ placements, claims: () => [...this.postings.keys()], onLost, onError }, gone.signal);
    const handOver = (): void => {
      for (const { posting } of this.postings.values()) posting.leave("Its worker is ending; another will go on.");
    };
    signal.addEventListener("abort", handOver);

    while (!signal.aborted) {
      const busy = await this.takeOn(signal).catch(onError);
      if (busy) await sleep(BETWEEN_CLAIMS_MS);
      else await within(POLL_MS, signal, (stop) => once(this.bell, "ring", { signal: stop })).catch(() => {});
    }
    handOver();
    await Promise.all([...this.postings.values()].map(({ ended }) => ended));
    unwatch();
    gone.abort();
    await beating;
  }

  /** Catches up with the deployments and claims some. Tells whether there may be more to do at once. */
  private async takeOn(signal: AbortSignal): Promise<boolean> {
    const { placements, slots } = this.options;
    // The store waits for an absent database, which must not hold up the end.
    if (this.outdated) await within(Infinity, signal, () => this.readDeployments()).catch(() => {});
    if (signal.aborted) return false;
    for (const [{ key }, { posting }] of this.postings) {
      const deployment = this.deployments.get(key);
      if (deployment) posting.review(deployment);
    }

    const most = Math.min(this.appetite, slots - this.postings.size);
    if (most <= 0) return false;
    const due = [...this.deployments.values()].filter(isDue);
    await this.offer(due.filter((deployment) => this.suitability.allows(deployment)));
    const unsuitable = due.filter((deployment) => !this.suitability.allows(deployment)).map(({ name }) => name);
    const claims = await placements.claim(most, [...unsuitable, ...[...this.postings.keys()].map(({ key }) => key)]);
    for (const claim of claims) this.post(claim);
    this.appetite = claims.length === most ? Math.min(this.appetite + 1, CLAIMS_AT_ONCE) : 1;
    return claims.length === most;
  }

  private async readDeployments(): Promise<void> {
    this.outdated = false;
    try {
      const all = await this.options.store.deployments.list();
      this.deployments = new Map(all.map((deployment) => [deployment.name.toLowerCase(), deployment]));
    } catch (error) {
      this.outdated = true;
      this.tellError(error);
    }
  }

  private async offer(deployments: DeploymentSummary[]): Promise<void> {
    const what = deployments.map(({ name, version }) => `${name} ${version}`).join();
    const at = performance.now();
    if (what === this.offered.what && at - this.offered.at < OFFER_AGAIN_MS) return;
    await this.options.placements.offer(deployments.map(({ name }) => name));
    this.offered = { what, at };
  }

  private post(claim: Claim): void {
    const { placements } = this.options;
    const posting = new Posting(claim.key, this.suitability, this.options);
    // After an error the claim runs out by itself, which is also a rest before the next try.
    const ended = posting
      .run()
      .then((wanted) => (wanted ? placements.giveBack(claim) : placements.withdraw(claim)))
      .finally(() => posting.close())
      .catch((error: unknown) => this.tellError(error))
      .then(() => {
        this.postings.delete(claim);
        this.bell.emit("ring");
      });
    this.postings.set(claim, { posting, ended });
  }

  private tellError(error: unknown): void {
    if (performance.now() - this.errorToldAt < ERROR_GAP_MS) return;
    this.errorToldAt = performance.now();
    this.options.onNews(messageOf(error));
  }
}
