// How soon mail wakes an agent, and what waiting agents cost.
// Usage, after a build: node bench/team.js [wake] [crowd]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { scriptedEnvironment } from "../test/support/loopback.js";
import { startModel } from "../test/support/model-server.js";
import { bundleStore } from "./large-store.js";
import { BIN, median, rounded, runParts, scratchFolder, treeMemory } from "./support.js";

const MAILS = 100;
/** Long enough for the recipient to be asleep again. */
const BETWEEN_MAILS_MS = 60;
const IDLE_SECONDS = 10;
const CLOCK_TICK_MS = 10;
const root = scratchFolder();

/** A folder of agents, and a way to run some of them. `script` gets each request, and the name of its agent. */
async function team(names, script) {
  const folder = mkdtempSync(join(root, "world-"));
  mkdirSync(join(folder, "team"));
  for (const username of names) {
    const agent = { username, shellModel: "local", agentPrompt: "Work.", spendLimitDollars: 1 };
    writeFileSync(join(folder, "team", `${username}.yaml`), JSON.stringify(agent));
  }
  const model = await startModel((request) => script(request, /You are (\w+)/.exec(request.text)[1]));
  const env = { ...scriptedEnvironment(model.url, folder), NAISYS_FOLDER: folder };
  const run = (target) => {
    const child = spawn(BIN, ["run", target], { cwd: folder, env, stdio: "ignore" });
    return { child, ended: once(child, "exit") };
  };
  const until = async (count, { child }) => {
    while (model.requests.length < count) {
      if (child.exitCode !== null) throw new Error(`naisys exited ${child.exitCode}`);
      await sleep(20);
    }
  };
  return { folder, model, run, until };
}

/** From the moment at which the store takes a mail to the arrival of the model request that shows it. */
async function wake(label, apart) {
  const shownAt = new Map();
  let sent = 0;
  const { folder, model, run, until } = await team(["ann", "bob"], ({ latest, receivedAt }, name) => {
    if (name === "ann") {
      const command = ++sent > MAILS ? "completetask done" : `llmail send bob ping ${sent}; sleep 0.0${sent % 10}1`;
      return { command, delayMs: BETWEEN_MAILS_MS };
    }
    for (const [, id] of latest.matchAll(/\[mail (\d+)/g)) shownAt.set(Number(id), performance.timeOrigin + receivedAt);
    return { command: shownAt.size < MAILS ? "llmail wait" : "completetask done" };
  });
  const first = run(apart ? "team/bob.yaml" : "team");
  await until(1, first);
  await Promise.all([first.ended, apart && run("team/ann.yaml").ended]);
  model.close();

  const store = await (await import(bundleStore(folder))).openStore({ dataFolder: folder });
  const times = (await store.mail.find({ limit: MAILS })).map(({ id, time }) => shownAt.get(id) - time);
  await store.close();
  const worstTenth = times.toSorted((a, b) => a - b)[Math.floor(MAILS * 0.9)];
  console.log(`mail wakes an agent ${label}: median ${rounded(median(times))} ms, 90% ${rounded(worstTenth)} ms`);
}

function cpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) * CLOCK_TICK_MS;
}

/** `count` agents in one process. One pauses, or the rest would be told that no mail can come. */
async function crowd(count, alone) {
  const names = Array.from({ length: count }, (_, index) => `a${index}`);
  const { model, run, until } = await team(names, ({ latest }, name) => {
    if (!latest.includes("@naisys")) return { command: "true" };
    return { command: name === "a0" ? "pause 600" : "llmail wait" };
  });
  const startedAt = performance.now();
  const running = run("team");
  const { pid } = running.child;
  await until(2 * count, running);
  const seconds = (model.requests.at(-1).receivedAt - startedAt) / 1000;

  await sleep(2000 + count * 20);
  const before = cpuMs(pid);
  await sleep(IDLE_SECONDS * 1000);
  const idlePercent = (cpuMs(pid) - before) / IDLE_SECONDS / 10;
  const megabytes = treeMemory(pid);

  const each = alone ? `, ${rounded((megabytes - alone) / (count - 1), 2)} MB for each further one with its bash` : "";
  console.log(
    `${count} waiting: each has run a command after ${rounded(seconds, 2)} s; ` +
      `idle CPU ${rounded(idlePercent)}% of a core; ${rounded(megabytes)} MB${each}`,
  );

  const stoppedAt = performance.now();
  running.child.kill();
  await running.ended;
  model.close();
  console.log(`${count} stopped ${rounded((performance.now() - stoppedAt) / 1000, 2)} s after SIGTERM`);
  return megabytes;
}

await runParts({
  async wake() {
    await wake("within a process (target 10 ms)", false);
    await wake("between processes (target 50 ms)", true);
  },
  async crowd() {
    const alone = await crowd(1);
    for (const count of [50, 500]) await crowd(count, alone);
  },
});
