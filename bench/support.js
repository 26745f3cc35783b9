// What the benchmarks share. They run the built package, so build first; `npm run bench` does.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const BIN = join(ROOT, "bin/naisys.js");
/** Peers are installed here, outside the project's dependencies. */
export const PEERS = process.env.PEERS ?? join(ROOT, ".tools/peers");

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const rounded = (value, digits = 1) => Number(value.toFixed(digits));

/** The milliseconds that `work` takes. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** A folder that goes when this process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Runs the parts that the command line names, or else all of them. */
export async function runParts(parts) {
  const named = process.argv.slice(2);
  for (const name of named.length > 0 ? named : Object.keys(parts)) await parts[name]();
}

/** Proportional memory, in MB, of a process and its descendants. */
export function treeMemory(pid) {
  try {
    const own = Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]) / 1024;
    const children = readdirSync(`/proc/${pid}/task`)
      .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" "))
      .filter(Boolean);
    return children.reduce((sum, child) => sum + treeMemory(child), own);
  } catch {
    return 0; // It has just ended.
  }
}

/** Installs `packages` (names to versions), then starts this script again with no network but loopback. */
export function isolateWithPeers(packages) {
  if (process.env.BENCH_ISOLATED) return;
  mkdirSync(PEERS, { recursive: true });
  const missing = Object.entries(packages).filter(([name]) => !existsSync(join(PEERS, "node_modules", name)));
  if (missing.length > 0) {
    const specs = missing.map((entry) => entry.join("@"));
    execFileSync("npm", ["install", "--prefix", PEERS, "--ignore-scripts", "--silent", ...specs], { stdio: "inherit" });
  }
  const env = { PATH: process.env.PATH, PEERS, BENCH_ISOLATED: "1" };
  const { status, error } = spawnSync("bwrap", ["--dev-bind", "/", "/", "--unshare-net", ...process.argv], {
    env,
    stdio: "inherit",
  });
  if (error) console.error(`bubblewrap is needed to keep the peers off the network: ${error.message}`);
  process.exit(status ?? 1);
}
