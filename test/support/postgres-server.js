// A private PostgreSQL server on loopback, from the PATH or Debian's packages.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./loopback.js";

const DEBIAN = "/usr/lib/postgresql";
const debianFolders = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
const BIN = [...process.env.PATH.split(delimiter), ...debianFolders.reverse()].find(
  (folder) => existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres")),
);
const NOBODY = 65534;

export const PASSWORD = "test-password-5f1c";
export const hasPostgres = BIN !== undefined;

/** Runs one statement, and gives its rows. */
export async function runSql(url, text) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  return client
    .query(text)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

export class Postgres {
  databases = 0;

  /** Starts a server. End it with `remove`. */
  static async create() {
    const server = new Postgres();
    const folder = mkdtempSync(join(tmpdir(), "postgres-"));
    // PostgreSQL refuses to run as root.
    if (process.getuid() === 0) chownSync(folder, NOBODY, NOBODY);
    const { uid, gid } = statSync(folder);
    Object.assign(server, { folder, port: await freePort(), as: { uid, gid, cwd: folder } });
    writeFileSync(join(folder, "password"), PASSWORD);
    chownSync(join(folder, "password"), uid, gid);
    const options = "-D data -U naisys --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync";
    await promisify(execFile)(join(BIN, "initdb"), options.split(" "), server.as);
    await server.start();
    return server;
  }

  url(database = "postgres") {
    return `postgres://naisys:${PASSWORD}@127.0.0.1:${this.port}/${database}`;
  }

  /** Makes an empty database, and gives its URL. */
  async newDatabase(options = "") {
    const name = `test${++this.databases}`;
    await runSql(this.url(), `create database ${name} ${options}`);
    return this.url(name);
  }

  /** Does nothing if it is running. */
  async start() {
    if (this.child) return;
    const settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "shared_buffers=32MB"];
    const args = ["-D", "data", "-p", `${this.port}`, ...settings.flatMap((setting) => ["-c", setting])];
    const child = spawn(join(BIN, "postgres"), args, { ...this.as, stdio: ["ignore", "ignore", "pipe"] });
    this.child = child;
    let log = "";
    child.stderr.on("data", (text) => {
      log = `${log}${text}`.slice(-2000);
    });
    while (!(await runSql(this.url(), "select 1").catch(() => false))) {
      if (child.exitCode !== null) throw new Error(`PostgreSQL did not start: ${log}`);
      await sleep(20);
    }
  }

  /** With `crash` it gets no time to save anything, and recovers at the next start. */
  async stop({ crash = false } = {}) {
    const { child } = this;
    this.child = undefined;
    if (child?.kill(crash ? "SIGQUIT" : "SIGINT")) await once(child, "exit");
  }

  async restart(how) {
    await this.stop(how);
    await this.start();
  }

  async remove() {
    await this.stop({ crash: true });
    rmSync(this.folder, { recursive: true, force: true });
  }
}
