import { randomInt } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Connection, type Driver, isBusy } from "./driver.js";

/**
 * Tells live processes from dead ones. Each locks an empty file, which the kernel unlocks when it dies, so a reused
 * pid, a reboot or a container's own pids cannot mislead. Node has no file locks, so SQLite takes them.
 */
export class Holders {
  private own?: { id: number; lock: Connection };

  constructor(
    private readonly driver: Driver,
    private readonly folder: string,
  ) {}

  get id(): number | undefined {
    return this.own?.id;
  }

  /** Call it under the database's write lock, so that nobody clears away a file that is about to be locked. */
  claim(): number {
    if (this.own) return this.own.id;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (const id of readdirSync(this.folder).map(Number)) {
      if (!this.isAlive(id)) rmSync(this.fileOf(id), { force: true });
    }
    const id = randomInt(1, 2 ** 48);
    writeFileSync(this.fileOf(id), "", { mode: 0o600 });
    this.own = { id, lock: new this.driver(this.fileOf(id)).exec("pragma journal_mode = memory; begin exclusive") };
    return id;
  }

  isAlive(id: number): boolean {
    if (id === this.own?.id) return true;
    let probe: Connection | undefined;
    try {
      probe = new this.driver(this.fileOf(id), { readonly: true, timeout: 0 });
      probe.exec("pragma schema_version");
      return false;
    } catch (error) {
      if (isBusy(error)) return true;
      if (existsSync(this.fileOf(id))) throw error;
      return false;
    } finally {
      probe?.close();
    }
  }

  close(): void {
    if (!this.own) return;
    this.own.lock.close();
    rmSync(this.fileOf(this.own.id), { force: true });
    this.own = undefined;
  }

  private fileOf(id: number): string {
    return join(this.folder, `${id}`);
  }
}
