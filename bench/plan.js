// naisys/plan beside the npm package pnx, on one scripted model. Exits 1 if a target is missed.
// Usage, after a build: node bench/plan.js
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { startModel } from "../test/support/model-server.js";
import { isolateWithPeers, median, PEERS, ROOT, rounded } from "./support.js";

const REPEATS = 5;
const RUNS_AT_ONCE = 100;
const RESULT_BYTES = 200;

/** A goal says what to plan, as in `job7 of 10 steps`. Each library gets the same steps, in its own format. */
function replyTo(prompt) {
  const [, job, count] = /(job\d+) of (\d+) steps/.exec(prompt) ?? [];
  const values = Array.from({ length: Number(count) }, (_, n) => `${job}-${n}`);
  if (prompt.includes("Plan how to reach")) {
    const steps = values.map((value, n) => ({
      id: `s${n}`,
      text: `Look up ${value}`,
      tool: "lookup",
      input: { value },
    }));
    return JSON.stringify(steps.length ? { steps } : { answer: "Hello!" });
  }
  if (prompt.includes("devise a plan")) {
    const lines = values.length ? values.map((value) => `Look up ${value}`) : ["Greet the user"];
    return `Plan:\n${lines.map((line, n) => `${n + 1}. ${line}`).join("\n")}\n<END_OF_PLAN>`;
  }
  const [, objective, value] = /Current objective: (Greet|Look up (\S+))/.exec(prompt) ?? [];
  if (!objective) return "Done.";
  const action = value
    ? { action: "lookup", action_input: { value } }
    : { action: "Conversation", action_input: { response: "Hello!" } };
  return `\`\`\`json\n${JSON.stringify(action)}\n\`\`\``;
}

async function startCountingModel() {
  const model = { calls: 0, bytes: 0, delayMs: 0 };
  const { url, requests } = await startModel(({ text, body }) => {
    // Kept, the peer's requests would fill the memory.
    requests.length = 0;
    model.calls++;
    model.bytes += Buffer.byteLength(JSON.stringify(body));
    return { text: replyTo(text), delayMs: model.delayMs };
  });
  return Object.assign(model, { url: `${url}/v1` });
}

/** Runs goals at once on one agent. `intact` counts the runs whose memory has all of their results and no others. */
async function trial({ library, z }, model, { steps, delayMs = 0, runs = 1 }) {
  const lookup = new library.StructuredTool({
    name: "lookup",
    description: "Looks a value up",
    schema: z.object({ value: z.string() }),
    async func({ value }) {
      if (delayMs) await sleep(delayMs);
      return `found ${value} `.padEnd(RESULT_BYTES, "lorem ipsum ");
    },
  });
  const agent = library.Agent.getDefault(steps ? [lookup] : undefined, { model: "local/scripted", stepMax: 200 });
  Object.assign(model, { calls: 0, bytes: 0, delayMs });
  const start = performance.now();
  const goals = Array.from({ length: runs }, (_, n) => new library.PromptTemplate(`job${n} of ${steps} steps`));
  const outcomes = await Promise.allSettled(goals.map((goal) => agent.run(goal)));
  const ms = performance.now() - start;
  const intact = outcomes.filter(({ value }, n) => {
    const found = [...new Set(JSON.stringify(value?.memory ?? {}).match(/found job\d+-\d+/g))];
    return value?.memory.planComplete && found.length === steps && found.every((text) => text.includes(`job${n}-`));
  }).length;
  if (runs === 1 && !intact)
    throw new Error(`A run lost work: ${JSON.stringify(outcomes[0].reason?.message ?? outcomes[0].value.message)}`);
  return { ms, intact, calls: model.calls, kB: model.bytes / 1000 };
}

function importMs(url) {
  const source = `const start = performance.now(); await import(${JSON.stringify(url)}); console.log(performance.now() - start)`;
  const measure = () => Number(execFileSync(process.execPath, ["--input-type=module", "-e", source]));
  return median(Array.from({ length: REPEATS }, measure));
}

/** A name, what to run, the figure to take, and the target that ours must meet. */
const MEASURES = [
  ["model calls, 10 steps", { steps: 10 }, "calls", { most: 2 }],
  ["model calls, small talk", { steps: 0 }, "calls", { most: 1 }],
  ["kB sent, 10 steps", { steps: 10 }, "kB", { most: 9 }],
  ["ms, 5 independent steps at 200 ms", { steps: 5, delayMs: 200 }, "ms", { most: 700 }],
  ["intact of 100 runs at once", { steps: 3, delayMs: 5, runs: RUNS_AT_ONCE }, "intact", { least: RUNS_AT_ONCE }],
  ["model calls, 200 steps", { steps: 200 }, "calls", { most: 2 }],
  ["kB sent, 200 steps", { steps: 200 }, "kB"],
  ["ms, 200 steps with no delay", { steps: 200 }, "ms"],
];

async function compare() {
  const model = await startCountingModel();
  Object.assign(process.env, { OPENAI_BASE_URL: model.url, OPENAI_API: "none", LOCAL_LLM_URL: model.url });
  const urls = {
    pnx: pathToFileURL(join(PEERS, "node_modules/pnx/dist/index.js")).href,
    naisys: pathToFileURL(join(ROOT, "dist/plan.js")).href,
  };
  const contenders = {
    pnx: { library: await import(urls.pnx), z: createRequire(urls.pnx)("zod").z },
    naisys: { library: await import(urls.naisys), z: (await import("zod")).z },
  };
  const print = console.log;
  console.log = () => {}; // pnx logs every step
  const rows = {};
  for (const [name, scenario, figure, target] of MEASURES) {
    const row = (rows[name] = {});
    for (const [who, contender] of Object.entries(contenders)) {
      const figures = [];
      while (figures.length < (figure === "ms" ? REPEATS : 1))
        figures.push((await trial(contender, model, scenario))[figure]);
      row[who] = rounded(median(figures));
    }
    const { most = Infinity, least = 0 } = target ?? {};
    if (target) Object.assign(row, { target: target.most ?? least, met: row.naisys <= most && row.naisys >= least });
  }
  rows["ms to import"] = { pnx: rounded(importMs(urls.pnx)), naisys: rounded(importMs(urls.naisys)) };
  console.log = print;
  console.table(rows);
  return Object.values(rows).some((row) => row.met === false) ? 1 : 0;
}

isolateWithPeers({ pnx: "0.3.1" });
process.exit(await compare());
