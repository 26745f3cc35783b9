// What the store's tests share: one fresh database of either kind, with stores and other processes on it.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll, describe, onTestFinished } from "vitest";
import { openStore } from "../../src/store/open.js";
import { hasPostgres, sharedPostgres } from "../support/postgres.js";
import { ROOT, scratchFolder } from "../support/scene.js";

export const AWKWARD = "nul\0 lone\ud800 \udfff pair😀 \ufdd00041 \ufeff\r\n\\u0000 '\"; -- %_ $1 ?";
export const USAGE = { inputTokens: 4, cachedInputTokens: 3, cacheWriteTokens: 2, outputTokens: 1 };

export const profile = (username, more = {}) => ({ username, title: "T", tokenMax: 9, spendLimitDollars: 1, ...more });
export const note = (text) => ({ type: "note", text });
export const billed = (amount) => ({ state: "billed", amount, usage: USAGE });
export const request = (wanted, limit = { amount: 100 }, least = wanted) => ({
  model: "m",
  purpose: "shell",
  limit,
  wanted,
  least,
});

let peerFolder;
afterAll(() => peerFolder && rmSync(peerFolder, { recursive: true }));

function peerProgram() {
  if (!peerFolder) {
    peerFolder = mkdtempSync(join(tmpdir(), "store-peer-"));
    symlinkSync(join(ROOT, "node_modules"), join(peerFolder, "node_modules"));
    buildSync({
      entryPoints: [join(ROOT, "test/store/peer.ts")],
      outdir: peerFolder,
      outExtension: { ".js": ".mjs" },
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      external: ["pg"],
    });
  }
  return join(peerFolder, "peer.mjs");
}

export class World {
  constructor(databaseUrl) {
    this.options = { dataFolder: scratchFolder(), databaseUrl };
  }

  async open(more = {}) {
    const store = await openStore({ ...this.options, ...more });
    onTestFinished(() => store.close());
    return store;
  }

  /** Another process, doing one of the jobs in peer.ts. `said` collects what it reports. */
  peer(job, ...args) {
    const child = fork(peerProgram(), [JSON.stringify({ options: this.options, job, args })], {
      execArgv: [],
      stdio: ["ignore", "pipe", "inherit", "ipc"],
    });
    const said = [];
    let rest = "";
    child.stdout.on("data", (text) => {
      const lines = `${rest}${text}`.split("\n");
      rest = lines.pop();
      said.push(...lines.map((line) => JSON.parse(line)));
    });
    const ended = once(child, "close").then(([code]) => code);
    const kill = () => {
      child.kill("SIGKILL");
      return ended;
    };
    onTestFinished(kill);
    return { child, said, ended, kill };
  }
}

/** Defines the same tests for each database. `newWorld` gives an empty one. */
export function onBothDatabases(define) {
  describe("SQLite", () => define(async () => new World()));
  describe.skipIf(!hasPostgres)("PostgreSQL", () => {
    const postgres = sharedPostgres();
    define(async () => new World(await (await postgres()).newDatabase()));
  });
}
