// Worker processes on one PostgreSQL database, with a scripted model. Each worker has folders of its own, as a host has.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { scriptedEnvironment } from "./loopback.js";
import { startModel } from "./model-server.js";
import { runSql } from "./postgres-server.js";

const BIN = fileURLToPath(new URL("../../bin/naisys.js", import.meta.url));

export class Fleet {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "fleet-")));
  workers = [];

  /** End it with `close`. */
  static async create(url, script) {
    return Object.assign(new Fleet(), { url, model: await startModel(script) });
  }

  env(host, more = {}) {
    return {
      ...scriptedEnvironment(this.model.url, this.folder),
      NAISYS_FOLDER: join(this.folder, host),
      NAISYS_DATABASE_URL: this.url,
      ...more,
    };
  }

  /** Writes an agent file in the folder `team`. Its prompt has `ROLE-name.` */
  agent(username, config = {}) {
    const file = join(this.folder, "team", `${username}.yaml`);
    const base = { username, shellModel: "local", agentPrompt: `ROLE-${username}.`, spendLimitDollars: 5 };
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify({ ...base, ...config }, null, 1));
    return file;
  }

  /** Runs a command on a host that has no worker. */
  naisys(args, env) {
    return new Promise((resolve) => {
      const options = { cwd: this.folder, env: this.env("admin", env), maxBuffer: 2 ** 28 };
      execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ).stdin.end();
    });
  }

  /** What a command prints. It must succeed. */
  async ok(...args) {
    const { code, stdout, stderr } = await this.naisys(args);
    if (code !== 0) throw new Error(`naisys ${args.join(" ")} gave ${code}: ${stderr}`);
    return stdout;
  }

  /** Resolves once it is ready. */
  async worker(args = [], env = {}) {
    const name = `host${this.workers.length + 1}`;
    const options = { cwd: this.folder, env: this.env(name, env), stdio: ["ignore", "ignore", "pipe"] };
    const child = spawn(process.execPath, [BIN, "worker", ...args], options);
    const ended = once(child, "exit").then(([code, signal]) => code ?? signal);
    const worker = { name, child, pid: child.pid, folder: join(this.folder, name), log: "", ended };
    child.stderr.setEncoding("utf8").on("data", (text) => (worker.log += text));
    this.workers.push(worker);
    await this.until(() => worker.log.includes("is ready"), "a worker's start");
    return worker;
  }

  sql(text) {
    return runSql(this.url, text);
  }

  /** By name: the pid of the process that last took each agent and has not let go. */
  async places() {
    const rows = await this.sql("select username, pid::int from naisys.agents where holder is not null");
    return Object.fromEntries(rows.map(({ username, pid }) => [username, pid]));
  }

  /** Resolves to what `condition` gave. */
  async until(condition, what, limitMs = 50_000) {
    for (const end = Date.now() + limitMs; Date.now() < end; await sleep(100)) {
      const value = await condition();
      if (value) return value;
    }
    const logs = this.workers.map(({ name, log }) => `${name}: ${log.slice(-1500)}`);
    throw new Error([`never happened: ${what}`, ...logs].join("\n"));
  }

  async close() {
    for (const { child } of this.workers) child.kill("SIGKILL");
    await Promise.all(this.workers.map(({ ended }) => ended));
    this.model.close();
    // A dying shell may still write there.
    await promisify(execFile)("rm", ["-rf", this.folder]).catch(() => {});
  }
}
