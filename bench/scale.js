// The command line on small and very large inputs, and over a long run.
// Usage, after a build: node bench/scale.js [commands] [context] [soak]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { listenOnLoopback, scriptedEnvironment } from "../test/support/loopback.js";
import { startModel } from "../test/support/model-server.js";
import { bundleStore, LARGE, seed } from "./large-store.js";
import { BIN, median, rounded, runParts, scratchFolder, treeMemory } from "./support.js";

const SOAK_TURNS = 20_000;
const root = scratchFolder();

function world(name, settings = {}) {
  const folder = join(root, name);
  mkdirSync(join(folder, "tmp"), { recursive: true });
  const agent = { username: "agent0", shellModel: "local", agentPrompt: "Work.", spendLimitDollars: 1e6, ...settings };
  writeFileSync(
    join(folder, "agent.yaml"),
    JSON.stringify({ modelPrices: { local: { input: 1, output: 1 } }, ...agent }),
  );
  return folder;
}

/** `script` gets each request, and the runner's process. */
async function naisys(folder, args, script = () => ({ command: "completetask done" })) {
  const model = await startModel((request) => {
    model.requests.length = 0;
    return request.tool ? script(request, child) : { text: "A summary." };
  });
  const env = { ...scriptedEnvironment(model.url, folder), TMPDIR: join(folder, "tmp"), NAISYS_FOLDER: folder };
  const startedAt = performance.now();
  const child = spawn(BIN, args, { cwd: folder, env, stdio: "ignore" });
  const [code] = await once(child, "exit");
  model.close();
  if (code !== 0) throw new Error(`naisys ${args.join(" ")} exited ${code}`);
  return performance.now() - startedAt;
}

/** Runs `commands`, and gives the runner's time for each, with the size of the request that followed. */
async function turns(folder, commands) {
  const timed = [];
  let last;
  await naisys(folder, ["run", "agent.yaml", "--fresh"], (request) => {
    if (last) timed.push({ ms: request.receivedAt - last.repliedAt, tokens: request.inputTokens });
    last = request;
    return { command: commands[timed.length] ?? "completetask done" };
  });
  return timed;
}

const echoes = (count) => Array.from({ length: count }, (_, i) => `echo ${i}`);
const medianMs = (timed) => rounded(median(timed.map(({ ms }) => ms)));

async function commands() {
  const folders = { new: world("new"), large: world("large") };
  const store = await (await import(bundleStore(folders.large))).openStore({ dataFolder: folders.large });
  await seed(store);
  const unread = await store.mail.undelivered("agent0", 1000);
  await store.mail.markDelivered(
    "agent0",
    unread.map(({ id }) => id),
  );
  await store.close();

  const lines = ["--version", "check agent.yaml", "models", "run agent.yaml", "status", "cost", "logs", "logs agent0"];
  const table = {};
  for (const line of [...lines, "talk agent0 hello", "mail send admin subject body", "mail", "mail search zebra"]) {
    for (const [name, folder] of Object.entries(folders)) {
      const times = [];
      for (let i = 0; i < 5; i++) times.push(await naisys(folder, line.split(" ")));
      (table[`naisys ${line}`] ??= {})[name] = Math.round(median(times));
    }
  }
  for (const command of ["true", "comment note", "llmail users", "llmail inbox", "llmail search zebra"]) {
    for (const [name, folder] of Object.entries(folders)) {
      const timed = await turns(
        folder,
        echoes(30).map((echo) => `${command}; ${echo}`),
      );
      (table[`a turn: ${command}`] ??= {})[name] = medianMs(timed);
    }
  }
  console.log(`Milliseconds, on a new store and on one with ${LARGE}`);
  console.table(table);
}

async function context() {
  const folder = world("context", { tokenMax: 600_000, outputTokenMax: 20_000 });
  const fill = (count) =>
    Array.from({ length: count }, (_, i) => `seq -f 'line %g of the part numbered ${i}, in plain words' 1000`);
  const table = {};
  for (const parts of [0, 4, 41]) {
    const timed = (await turns(folder, [...fill(parts), ...echoes(30)])).slice(-30);
    table[`a turn at ${timed[0].tokens} tokens`] = { ms: medianMs(timed) };
  }
  const paragraph = (i) =>
    `<p>Paragraph ${i} has <a href="/to/${i}">a link</a> and <b>some</b> more words to read.</p>`;
  const site = createServer((request, response) => {
    response.setHeader("content-type", "text/html");
    response.end(Array.from({ length: Number(request.url.slice(1)) }, (_, i) => paragraph(i)).join(""));
  });
  const port = await listenOnLoopback(site);
  for (const [size, count] of Object.entries({ "5 kB": 55, "500 kB": 5500, "5 MB": 55_000 })) {
    const open = [0, 1, 2].map((more) => `llmynx open http://127.0.0.1:${port}/${count + more}`);
    table[`llmynx open, ${size}`] = { ms: medianMs(await turns(folder, open)) };
  }
  site.close();
  console.table(table);
}

async function soak() {
  const folder = world("soak", { tokenMax: 8000 });
  const mixed = [
    (n) => `echo ${n}`,
    (n) => `export N=${n}; comment ${n}`,
    (n) => `llmail send agent0 note ${n}`,
    (n) => `sleep 0 & echo ${n}`,
    (n) => `ls /absent/${n}`,
  ];
  const rare = { 0: "seq 20000", 1: "read line", 2: "typed", 3: "true; exit 1" };
  const rows = {};
  let [turn, gaps, last] = [0, []];
  await naisys(folder, ["run", "agent.yaml"], (request, { pid }) => {
    if (last) gaps.push(request.receivedAt - last.repliedAt);
    last = request;
    if (++turn % (SOAK_TURNS / 10) === 0) {
      const files = ["tmp", "output"].flatMap((name) => readdirSync(join(folder, name), { recursive: true }));
      const descriptors = readdirSync(`/proc/${pid}/fd`).length;
      rows[turn] = {
        turnMs: rounded(median(gaps)),
        memoryMB: rounded(treeMemory(pid)),
        descriptors,
        temporaryFiles: files.length,
      };
      gaps = [];
    }
    return {
      command: turn >= SOAK_TURNS ? "completetask done" : (rare[turn % 200] ?? mixed[turn % mixed.length](turn)),
    };
  });
  console.log("After so many turns of one run, in sessions of 8,000 tokens");
  console.table(rows);
}

await runParts({ commands, context, soak });
