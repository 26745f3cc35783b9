import { type JobAttempt, PgBoss } from "pg-boss";
import { Lanes } from "../sql/lanes.js";
import { keyOf } from "../sql/tables.js";
import { Server } from "./server.js";

const QUEUE = "agents";
/** The shortest heartbeat, longest life and most retries that pg-boss allows. */
const QUEUE_SETTINGS = {
  policy: "exclusive",
  heartbeatSeconds: 10,
  expireInSeconds: 14 * 86_400,
  retryLimit: 2 ** 31 - 1,
  retryDelay: 0,
} as const;

/** One worker's turn with one agent. */
export interface Claim extends JobAttempt {
  key: string;
}

/**
 * Which worker has which agent: a pg-boss job for each, in a group of its own so that a worker can pass it over.
 * Jobs hold nothing that the deployments do not. Unlike the store's, these calls fail while the database is away.
 */
export class Placements {
  private readonly server: Server;
  private readonly boss: PgBoss;
  private readonly returning: Claim[] = [];
  private readonly lanes = new Lanes();

  constructor(url: string) {
    this.server = new Server(url);
    this.boss = new PgBoss({
      ...(this.server.config as { connectionString: string }),
      max: 3,
      schema: "naisys",
      createSchema: false,
      schedule: false,
      supervise: false,
      monitorIntervalSeconds: 1,
      registerInstance: false,
      openTelemetry: { enabled: false },
    });
    // These are of idle connections and background chores. The next call meets any fault that lasts.
    this.boss.on("error", () => {});
  }

  async open(): Promise<void> {
    await (await this.server.connect()).end();
    await this.server.call(async () => {
      await this.boss.start();
      await this.boss.createQueue(QUEUE, QUEUE_SETTINGS);
    });
  }

  /** Makes sure that each of these agents has its one job. */
  async offer(names: string[]): Promise<void> {
    const jobs = names.map(keyOf).map((key) => ({ singletonKey: key, group: { id: key } }));
    if (jobs.length) await this.server.call(() => this.boss.insert(QUEUE, jobs));
  }

  async claim(most: number, except: string[]): Promise<Claim[]> {
    const options = { batchSize: most, ignoreGroups: except.map(keyOf) };
    const jobs = await this.server.call(() => this.boss.fetch(QUEUE, options));
    return jobs.map(({ id, retryCount, groupId }) => ({ id, retryCount, key: groupId as string }));
  }

  /** The heartbeat. Gives the claims that have been lost. */
  async renew(claims: Claim[]): Promise<Claim[]> {
    if (!claims.length) return this.server.call(() => this.boss.getQueue(QUEUE)).then(() => []);
    const kept = new Set((await this.server.call(() => this.boss.touch(QUEUE, claims))).settled);
    return claims.filter(({ id }) => !kept.has(id));
  }

  /** Frees the claims of workers whose heartbeat has stopped. */
  freeAbandoned(): Promise<void> {
    return this.server.call(() => this.boss.supervise(QUEUE));
  }

  /** Leaves the agent to any worker. As with `withdraw`, a lost claim changes nothing. */
  giveBack(claim: Claim): Promise<void> {
    this.returning.push(claim);
    // The statement is dear, so all that come during one share the next.
    return this.lanes.join("returns", async () => {
      const claims = this.returning.splice(0);
      if (claims.length) await this.server.call(() => this.boss.fail(QUEUE, claims));
    });
  }

  async withdraw(claim: Claim): Promise<void> {
    await this.server.call(() => this.boss.deleteJob(QUEUE, claim));
  }

  async close(): Promise<void> {
    await this.boss.stop({ graceful: false });
    this.server.abandon();
  }
}
