import type pg from "pg";
import { messageOf } from "../../base/errors.js";
import { type Kind, Listeners } from "../sql/listeners.js";
import type { Patience } from "../sql/patience.js";
import type { Server } from "./server.js";

const CHANNEL_PREFIX = "naisys_";

export const notification = (kind: Kind, address: string): string => `notify ${CHANNEL_PREFIX}${kind}, '${address}'`;

/**
 * The one lasting connection of a store. It listens for other processes, and holds the advisory lock that shows
 * this one to be alive: the server drops that as soon as the connection ends.
 */
export class Line {
  readonly listeners: Listeners = new Listeners((kind) => {
    // Its watchers are woken once it listens, for whatever happened in between.
    this.connection?.heard.delete(kind);
    queueMicrotask(() => this.tend());
    return () => queueMicrotask(() => this.tend());
  });
  private connection?: { client: pg.Client; heard: Set<Kind>; holds: boolean };
  private holder?: number;
  private closed = false;

  constructor(
    private readonly server: Server,
    private readonly patience: Patience,
    private readonly onNotice?: (text: string) => void,
  ) {}

  /** Resolves once the lock is held. */
  async hold(holder: number): Promise<void> {
    this.holder = holder;
    if (!this.connection?.holds) await this.restore();
  }

  stopListening(): void {
    this.closed = true;
    this.listeners.close();
  }

  async close(): Promise<void> {
    await this.connection?.client.end();
  }

  private tend(): void {
    if (this.closed) return;
    this.restore().catch((error: unknown) => this.closed || this.onNotice?.(messageOf(error)));
  }

  private restore(): Promise<void> {
    // Agents' lanes never hold a space.
    return this.patience.persist(() => (this.closed ? undefined : this.catchUp()), "the line");
  }

  private async catchUp(): Promise<void> {
    const connection = this.connection ?? (await this.connect());
    const { client, heard } = connection;
    const run = (statement: string): Promise<unknown> =>
      this.server.script(client, statement).catch((error: unknown) => {
        this.drop(client);
        throw error;
      });
    if (this.holder !== undefined && !connection.holds) {
      // Shared, because the server may not yet have noticed the end of our previous connection.
      await run(`select pg_advisory_lock_shared(${this.holder})`);
      connection.holds = true;
    }
    const watched = this.listeners.watchedKinds;
    for (const kind of heard) {
      if (!watched.includes(kind) && heard.delete(kind)) await run(`unlisten ${CHANNEL_PREFIX}${kind}`);
    }
    for (const kind of watched.filter((kind) => !heard.has(kind))) {
      await run(`listen ${CHANNEL_PREFIX}${kind}`);
      heard.add(kind);
      this.listeners.wake(kind);
    }
  }

  private async connect(): Promise<NonNullable<Line["connection"]>> {
    const client = await this.server.connect();
    client.on("notification", ({ channel, payload }) =>
      this.listeners.wake(channel.slice(CHANNEL_PREFIX.length) as Kind, payload),
    );
    client.on("error", () => {
      this.drop(client);
      this.tend();
    });
    this.connection = { client, heard: new Set(), holds: false };
    return this.connection;
  }

  private drop(client: pg.Client): void {
    if (this.connection?.client === client) this.connection = undefined;
    void client.end();
  }
}
