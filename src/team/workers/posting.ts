import { hostname } from "node:os";
import type { Agent, RunResult } from "../../agent/agent.js";
import type { AgentEvent, AgentStore } from "../../agent/events.js";
import { messageOf, NaisysError } from "../../base/errors.js";
import { follow, sleep } from "../../base/time.js";
import type { Environment } from "../../config/types.js";
import { isWanted } from "../../store/deployments.js";
import { type Deployment, type DeploymentSummary, LeaseLostError } from "../../store/types.js";
import { Host } from "../host.js";
import { afterRun, isDue, isFinal } from "./course.js";
import { unpack } from "./parcel.js";
import type { Suitability } from "./suitability.js";

export interface PostingOptions {
  store: AgentStore;
  environment: Environment;
  /** Hears what the worker does, a line at a time. */
  onNews: (text: string) => void;
}

/** A deployed agent's stay on one worker. It lasts through new versions and outages, so that its files stay with it. */
export class Posting {
  private readonly leaving = new AbortController();
  private current?: { version: number; stop: AbortController };
  private agent?: Agent;
  private modelHasAnswered = false;

  constructor(
    private readonly name: string,
    private readonly suitability: Suitability,
    private readonly options: PostingOptions,
  ) {}

  /** Resolves, once the agent has stopped, to whether another worker should take it now. Then call `close`. */
  async run(): Promise<boolean> {
    for (;;) {
      const deployment = await this.options.store.deployments.get(this.name);
      if (!deployment || !isWanted(deployment)) return false;
      const due = isDue(deployment);
      // If the model has never answered here, the fault may be this worker's key or network.
      const stays = this.suitability.allows(deployment) && (due || this.modelHasAnswered);
      if (!stays || this.leaving.signal.aborted) return due;

      await this.close();
      const stop = new AbortController();
      const signal = follow(this.leaving.signal, stop);
      this.current = { version: deployment.version, stop };
      if (due) await this.runOnce(deployment, signal).catch((error: unknown) => this.refuse(deployment, error));
      else await sleep((deployment.course.retryAt ?? 0) - Date.now(), signal).catch(() => {});
      stop.abort();
    }
  }

  /** Ends the run if this news of its deployment outdates it. */
  review(deployment: DeploymentSummary): void {
    const { current } = this;
    if (!current || deployment.version < current.version) return;
    if (!isWanted(deployment)) current.stop.abort(new NaisysError("Stopped. Deploy it again to go on."));
    else if (deployment.version > current.version) current.stop.abort(new NaisysError("It was deployed again."));
  }

  leave(reason: string): void {
    this.leaving.abort(new NaisysError(reason));
  }

  /** Ends the stopped agent's shell, which is slow enough that no other worker should wait for it. */
  async close(): Promise<void> {
    const { agent } = this;
    this.agent = undefined;
    await agent?.parts.close();
  }

  private async runOnce(deployment: Deployment, signal: AbortSignal): Promise<void> {
    const { deployments, journal } = this.options.store;
    const { name, course } = deployment;
    const startSeq = course.startSeq ?? (await journal.read(name, { newest: true, limit: 1 }))[0]?.seq ?? 0;
    if (course.startSeq === undefined) await deployments.note(deployment, (now) => ({ startSeq, ...now }));

    // A worker may have died between the end of the job and the note of it.
    const last = await journal.last(name, "result");
    if (last && last.seq > startSeq && isFinal(last.event)) return this.conclude(deployment, last.event);

    const fresh = course.fresh && ((await journal.last(name, "job"))?.seq ?? 0) <= startSeq;
    this.agent = await this.start(deployment, fresh);
    this.tell(deployment, `is running (version ${deployment.version}).`);
    if (course.trouble) await deployments.note(deployment, (now) => ({ ...now, trouble: undefined }));
    // Before anything is spent, in case this worker was frozen while another finished the job.
    this.review((await deployments.get(name)) ?? deployment);
    await this.conclude(deployment, await this.agent.run({ signal }));
  }

  private start(deployment: Deployment, fresh?: boolean): Promise<Agent> {
    const { store, environment, onNews } = this.options;
    const { definition, ...job } = unpack(deployment.definition, environment);
    const onEvent = (event: AgentEvent): void => {
      if (event.type === "notice" && event.level === "error") onNews(`${event.agent}: ${event.text}`);
    };
    return new Host({ store, environment, onEvent }).start(definition, { ...job, fresh, takeOver: true });
  }

  private async conclude(deployment: Deployment, result: RunResult): Promise<void> {
    this.modelHasAnswered ||= result.turns > 0;
    if (result.status === "failed" && !this.modelHasAnswered) this.suitability.decline(deployment);
    await this.options.store.deployments.note(deployment, (course) => afterRun(course, result, Date.now()));
    this.tell(deployment, `${result.status}: ${result.result}`);
  }

  private async refuse(deployment: Deployment, error: unknown): Promise<void> {
    if (error instanceof LeaseLostError) {
      this.tell(deployment, "was taken over by another worker.");
      return this.leave(error.message);
    }
    const { store, environment } = this.options;
    const trouble = `cannot run on ${hostname()}:${process.pid}. ${environment.masker.mask(messageOf(error))}`;
    this.suitability.decline(deployment);
    this.tell(deployment, trouble);
    await store.deployments.note(deployment, (now) => ({ ...now, trouble: `It ${trouble}` }));
  }

  private tell({ name }: Deployment, text: string): void {
    this.options.onNews(`${name} ${text}`);
  }
}
