// Runs the same scripted work through naisys, pi and Codex CLI, and prints what each runner itself costs.
// Usage: npm run bench [-- --rounds N]. It exits 1 if a target is missed.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { startModel } from "../test/support/model-server.js";
import { CONTENDERS } from "./contenders.js";
import { JOB } from "./job.js";
import { isolateWithPeers, median, PEERS, rounded, treeMemory } from "./support.js";

const PACKAGES = { "@mariozechner/pi-coding-agent": "latest", "@openai/codex": "latest" };
/** The most that naisys may cost, as a share of the best peer. Codex CLI floods a pipe, which is no terminal. */
const TARGETS = {
  billedTokens: [0.25, ["pi", "codex"]],
  factsMissed: [0, ["pi", "codex"]],
  fixedTokens: [0.5, ["pi", "codex"]],
  turnMs: [0.4, ["pi", "codex"]],
  memoryMB: [0.5, ["pi", "codex"]],
  startMs: [0.7, ["pi", "codex"]],
  floodMs: [1.5, ["pi"]],
};

const FLOOD = "seq 1 $((3*1000000))";

/** The kernel's share of a flood: `script` reads the terminal in C and throws it all away. */
function bareTerminalMs() {
  const startedAt = performance.now();
  spawnSync("script", ["-qc", `stty -opost; ${FLOOD}`, "/dev/null"], { stdio: "ignore" });
  return performance.now() - startedAt;
}

async function drive(contender, commands) {
  const home = mkdtempSync(join(tmpdir(), "compare-"));
  const turns = [];
  let memory;
  const model = await startModel((request) => {
    if (!request.tool) return { text: "ok" };
    turns.push(request);
    if (turns.length <= commands.length) return { command: commands[turns.length - 1] };
    memory ??= treeMemory(child.pid);
    return run.finish ?? { text: "Done." };
  });
  const run = contender(model.url, home);
  const cwd = join(home, "work");
  mkdirSync(cwd);
  const env = { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", ...run.env };
  const startedAt = performance.now();
  const child = spawn(run.command, run.args, { cwd, env, stdio: "ignore", timeout: 180_000, killSignal: "SIGKILL" });
  await once(child, "exit");
  model.close();
  rmSync(home, { recursive: true, force: true });
  if (turns.length <= commands.length) throw new Error(`stopped after ${turns.length} of ${commands.length} commands`);
  const gaps = commands.map((_, i) => turns[i + 1].receivedAt - turns[i].repliedAt);
  return { turns, gaps, memory, start: turns[0].receivedAt - startedAt };
}

/** Input tokens as a provider with prefix caching bills them: 0.1 for a cached token, 1.25 for a new one. */
function billedTokens(turns) {
  let previous = "";
  let billed = 0;
  for (const { prompt } of turns) {
    let shared = 0;
    while (shared < previous.length && previous[shared] === prompt[shared]) shared++;
    billed += (shared * 0.1 + (prompt.length - shared) * 1.25) / 4;
    previous = prompt;
  }
  return billed;
}

const WORKLOADS = {
  async turns(contender) {
    const { turns, gaps, memory, start } = await drive(
      contender,
      Array.from({ length: 60 }, (_, i) => `echo $((${i}+7000))`),
    );
    if (!turns[60].latest.includes("7059")) throw new Error("the commands did not run");
    return { startMs: start, turnMs: median(gaps), memoryMB: memory, fixedTokens: turns[0].inputTokens };
  },
  async job(contender) {
    const { turns } = await drive(
      contender,
      JOB.map((step) => step.command),
    );
    const missed = JOB.filter((step, i) => step.fact && !turns[i + 1].latest.includes(step.fact));
    return { billedTokens: billedTokens(turns), factsMissed: missed.length };
  },
  async flood(contender) {
    const { turns, gaps } = await drive(contender, ["true", FLOOD]);
    if (!turns[2].latest.includes("3000000")) throw new Error("the end of the output was lost");
    return { floodMs: gaps[1] };
  },
};

const { rounds } = parseArgs({ options: { rounds: { type: "string", default: "5" } } }).values;
isolateWithPeers(PACKAGES);

// The contenders take turns, so that the machine's noise falls on all alike.
const samples = Object.fromEntries(Object.keys(CONTENDERS).map((name) => [name, []]));
const floors = [];
for (let round = 0; round < Number(rounds); round++) {
  floors.push(bareTerminalMs());
  for (const [name, contender] of Object.entries(CONTENDERS)) {
    const figures = {};
    for (const workload of Object.values(WORKLOADS)) Object.assign(figures, await workload(contender));
    samples[name].push(figures);
  }
}

const table = {};
for (const [figure, [target, peers]] of Object.entries(TARGETS)) {
  const row = Object.fromEntries(
    Object.entries(samples).map(([name, all]) => [name, rounded(median(all.map((one) => one[figure])))]),
  );
  const best = Math.min(...peers.map((name) => row[name]));
  table[figure] = { ...row, ratio: rounded(row.naisys / best || 0, 2), target, met: row.naisys <= target * best };
}
const versionOf = (name) => JSON.parse(readFileSync(join(PEERS, "node_modules", name, "package.json"), "utf8")).version;
console.log(
  `Medians of ${rounds} on Node ${process.version}; ${Object.keys(PACKAGES)
    .map((name) => `${name} ${versionOf(name)}`)
    .join(", ")}`,
);
console.table(table);
console.log(`The flood takes ${rounded(median(floors))} ms through a terminal with no runner behind it.`);
process.exitCode = Object.values(table).every(({ met }) => met) ? 0 : 1;
