import { mkdirSync, utimesSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../base/errors.js";
import { addressOf, type Kind, Listeners } from "../sql/listeners.js";
import type { Topic } from "../types.js";

const SOON = ".soon";
const SOON_MS = 500;
const POLL_MS = 250;

/**
 * Wakes other processes by touching an empty file for each topic. Each kind has a folder of its own, so that a
 * process waiting for mail sleeps through all journal traffic.
 */
export class Bells {
  readonly listeners: Listeners = new Listeners((kind) => this.subscribe(kind));

  constructor(
    private readonly folder: string,
    private readonly onNotice?: (text: string) => void,
  ) {}

  /** Before a commit. Mail must wake its reader even if the sender dies between committing and ringing. */
  forewarn(topic: Topic): void {
    if (topic.kind === "inbox") this.touch(topic.kind, addressOf(topic) + SOON);
  }

  /** After a commit. */
  ring(topic: Topic): void {
    this.listeners.wake(topic.kind, addressOf(topic));
    try {
      this.touch(topic.kind, addressOf(topic));
    } catch (error) {
      // The commit stands, so its caller must not see a failure.
      this.onNotice?.(`Cannot wake other processes: ${messageOf(error)}`);
    }
  }

  private touch(kind: Kind, name: string): void {
    const now = Date.now() / 1000;
    try {
      utimesSync(`${this.folder}/${kind}/${name}`, now, now);
    } catch {
      writeFileSync(join(this.makeFolder(kind), name), "", { mode: 0o600 });
    }
  }

  private makeFolder(kind: Kind): string {
    const folder = join(this.folder, kind);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  private subscribe(kind: Kind): () => void {
    const forewarned = new Map<string | undefined, NodeJS.Timeout>();
    const wake = (address?: string): void => {
      clearTimeout(forewarned.get(address));
      forewarned.delete(address);
      this.listeners.wake(kind, address);
    };
    try {
      const watcher = watch(this.makeFolder(kind), (_, name) => {
        if (!name?.endsWith(SOON)) return wake(name ?? undefined);
        const address = name.slice(0, -SOON.length);
        if (!forewarned.has(address)) forewarned.set(address, setTimeout(wake, SOON_MS, address).unref());
      });
      return () => watcher.close();
    } catch (error) {
      // Editors and bundlers often use up a user's inotify allowance.
      this.onNotice?.(`Cannot watch for changes (${messageOf(error)}), so checking every ${POLL_MS} ms.`);
      const timer = setInterval(wake, POLL_MS);
      return () => clearInterval(timer);
    }
  }
}
