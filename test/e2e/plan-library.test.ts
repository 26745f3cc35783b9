// `naisys/plan` as a user gets it: the built package, imported by name.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, Scene } from "../support/scene.js";

const plan = (...steps) => JSON.stringify({ steps });
const step = (id, tool, input) => ({ id, text: `do ${id}`, tool, input });

function link(scene, name, target = join(ROOT, "node_modules", name)) {
  mkdirSync(join(scene.folder, "node_modules/@types"), { recursive: true });
  symlinkSync(target, join(scene.folder, "node_modules", name));
}

async function runProgram(source, replies = [], { flags = [], env = {} } = {}) {
  const scene = new Scene();
  link(scene, "naisys", ROOT);
  link(scene, "zod");
  scene.write(".env", "LOCAL_LLM_URL=http://127.0.0.1:1/v1\n");
  const args = [...flags, scene.write("program.mjs", source)];
  const result = await scene.naisys(args, () => ({ text: replies.shift() ?? "SUMMARY" }), {
    program: process.execPath,
    env,
  });
  expect(result.code, result.stderr).toBe(0);
  return result;
}

const EXAMPLES = [...readFileSync(join(ROOT, "docs/plan.md"), "utf8").matchAll(/^```js\n([^]*?)^```/gm)].map(
  ([, code]) => code,
);
/** For each example in turn: the model's plan, what is printed, and what the model is told last. */
const EXPECTED = [
  [
    plan(step("w", "price", { product: "widget" }), step("g", "price", { product: "gadget" })),
    "completed SUMMARY\n",
    /\n4\n[^]*\n9/,
  ],
  [
    plan(step("q", "Ask User", { question: "What about it?" })),
    "needsResponse What about it?\ncompleted true\n",
    /Sony[^]*Its main business/,
  ],
  [
    plan(step("r", "refund", { order: 17 })),
    '"do r" needs approval: refund {"order":17}\nRun it? (yes/no)\norder 17 refunded\nSUMMARY',
    /order 17 refunded/,
  ],
  [
    plan(step("a", "Conversation", { response: "Hi, Ada" }), step("b", "Conversation", { response: "Hi, Alan" })),
    "- Hi, Ada\n- Hi, Alan\n",
    /one greeting[^]*Conversation[^]*"steps"/,
  ],
];

test.each(EXAMPLES.map((code, index) => [index + 1, code]))("example %i of the manual runs", async (number, code) => {
  const [reply, printed, told] = EXPECTED[number - 1];
  const { stdout, requests } = await runProgram(code, [reply]);
  expect([stdout, requests.at(-1).text]).toEqual([printed, expect.stringMatching(told)]);
});

test.each(["openai/scripted", "anthropic/scripted", "google/scripted", "local"])(
  "a plan runs on %s, and is paid for",
  async (model) => {
    const source = `import { Agent } from "naisys/plan";
    const variables = { ...process.env };
    for (const name of Object.keys(variables)) delete process.env[name];
    const modelPrices = { "${model}": { input: 10, output: 30 } };
    const { message, memory } = await Agent.getDefault([], { model: "${model}", modelPrices, variables }).run("goal");
    console.log(JSON.stringify([message, memory.spentDollars]));`;
    const { stdout, requests } = await runProgram(source, [plan(step("a", "Conversation", { response: "hi" }))]);
    const bill = requests.reduce((sum, { usage }) => sum + usage.input * 10 + usage.output * 30, 0) / 1e6;
    expect([requests.length, ...JSON.parse(stdout)]).toEqual([2, "SUMMARY", expect.closeTo(bill, 8)]);
  },
);

test("a tool may have a zod 3 schema, as in a program written for pnx", async () => {
  const source = `import { Agent, StructuredTool } from "naisys/plan";
    import { z } from "zod/v3";
    const schema = z.object({ n: z.number().describe("HOW-MANY") });
    const double = new StructuredTool({ name: "double", description: "", schema, func: ({ n }) => 2 * n });
    const { memory } = await Agent.getDefault([double], { model: "local" }).run("goal");
    console.log(memory.steps[1].result);`;
  const steps = plan(step("a", "double", { n: 2 }), step("b", "double", { n: "{{a}}" }));
  const { stdout, requests } = await runProgram(source, [steps]);
  expect([stdout, requests[0].text]).toEqual(["8\n", expect.stringContaining('"number","description":"HOW-MANY"')]);
});

test("a missing key is a status, not an exception", async () => {
  const source = `import { Agent } from "naisys/plan";
    const { status, message } = await Agent.getDefault([], { model: "gpt4o" }).run("goal");
    console.log(status, message);`;
  expect((await runProgram(source, [], { env: { OPENAI_API_KEY: "" } })).stdout).toMatch(/^failed .*OPENAI_API_KEY/);
});

test("importing and running load no native module and touch no file", async () => {
  // Node's own loader reads the modules; every call of `fs` from anywhere else is noted.
  const source = `import fs from "node:fs";
    import { syncBuiltinESMExports } from "node:module";
    const touched = [];
    for (const api of [fs, fs.promises]) {
      for (const [name, original] of Object.entries(api)) {
        if (typeof original !== "function" || !/^[a-z]/.test(name)) continue;
        api[name] = Object.assign((...args) => {
          if (!new Error().stack.split("\\n")[2].includes("node:")) touched.push(name);
          return original(...args);
        }, original);
      }
    }
    process.dlopen = () => touched.push("dlopen");
    syncBuiltinESMExports();
    const { Agent } = await import("naisys/plan");
    const { message } = await Agent.getDefault([], { model: "local" }).run("goal");
    fs.existsSync("proof that the watch works");
    console.log(JSON.stringify([message, touched]));`;
  const { stdout } = await runProgram(source, [plan(step("a", "Conversation", { response: "hi" }))]);
  expect(JSON.parse(stdout)).toEqual(["SUMMARY", ["existsSync"]]);
});

test("the declarations type func from its schema, and need no package but zod and Node's types", () => {
  const scene = new Scene();
  const tsc = (...args) =>
    spawnSync(join(ROOT, "node_modules/.bin/tsc"), args, { cwd: scene.folder, encoding: "utf8" });
  // A copy, so that nothing resolves through this project's node_modules.
  const installed = join(scene.folder, "node_modules/naisys");
  tsc("-p", ROOT, "--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", join(installed, "dist/types"));
  cpSync(join(ROOT, "package.json"), join(installed, "package.json"));
  link(scene, "zod");
  link(scene, "@types/node");
  scene.write(
    "sample.mts",
    `import { Agent, PromptTemplate, StructuredTool, type Memory } from "naisys/plan";
    import { z } from "zod";
    import * as mini from "zod/mini";
    import { z as old } from "zod/v3";

    const Question = z.object({ question: z.string(), times: z.string().transform(Number) });
    class Ask extends StructuredTool<typeof Question> {
      constructor() {
        super({ name: "Ask", description: "", schema: Question, requiresReview: true, requiresResponse: true,
          func: async (input) => input.question.repeat(input.times) });
      }
    }
    const count = new StructuredTool({ name: "count", description: "", schema: mini.object({ n: mini.number() }),
      func: (input, { signal }) => {
        // @ts-expect-error: n is a number
        input.n.toUpperCase();
        // @ts-expect-error: there is no such field
        input.other;
        return signal.aborted || input.n.toFixed();
      } });
    const shout = new StructuredTool({ name: "shout", description: "", schema: old.object({ s: old.string() }),
      func: ({ s }) => s.toUpperCase() });
    declare const memory: Memory | undefined;
    const agent = Agent.getDefault([new Ask(), count, shout]);
    const { message, memory: next } = await agent.run(new PromptTemplate("Hello"), memory ?? ({} as Memory));
    const done: boolean = next.planComplete;
    await agent.run(message + done, {});`,
  );
  const { status, stdout } = tsc(
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "--types",
    "node",
    "sample.mts",
  );
  expect([status, stdout]).toEqual([0, ""]);
});
