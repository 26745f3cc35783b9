import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/base/tokens.js";
import { billed, NO_MODEL, PRICED, ROOT, Scene, until } from "../support/scene.js";

test.each(["local", "gpt4turbo", "claude3sonnet", "gemini-pro"])(
  "a job on %s, with history only added to",
  async (shellModel) => {
    const scene = new Scene();
    const { turns, seen, stdout } = await scene.run(["echo $((6*7)) > n", "cat n; false"], { config: { shellModel } });
    expect(seen[1]).toMatch(/^42\n\[exit 1\]\nsmith@naisys:~ \[Tokens: \d+\/60000\]\$$/);
    expect(turns[2].prompt.startsWith(turns[1].prompt.slice(0, -3))).toBe(true);
    expect(readFileSync(join(scene.home, "n"), "utf8")).toBe("42\n");
    expect(stdout).toBe("finished\n");
  },
);

test("the fixed prompt stays under 650 tokens, and names only the commands that are enabled", async () => {
  const { turns, seen } = await new Scene().run(["subagent list"]);
  expect(estimateTokens(turns[0].prompt)).toBeLessThan(650);
  expect(turns[0].text).not.toMatch(/subagent|genimg|mcp/);
  expect(seen[0]).toMatch(/subagentMax[^]*\[exit 1\]/);
});

test("the task comes from standard input, and initial commands run first, though one fails", async () => {
  const scene = new Scene();
  const agent = scene.agent({ initialCommands: ["cat absent", "echo init$((1+1))"] });
  const { code, turns } = await scene.naisys(["run", agent, "--task", "-"], [], { input: "PIPED-TASK" });
  expect(code).toBe(0);
  expect(turns[0].text).toMatch(/PIPED-TASK[^]*\[exit 1\][^]*init2/);
});

test("--json gives typed events, the result last, and cost and logs agree with it", async () => {
  const scene = new Scene();
  const { stdout, requests } = await scene.run(["echo hi"], { args: ["--json"], config: PRICED });
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(events.map(({ type }) => type).join()).toBe("session,reply,command,output,reply,command,output,result");
  expect(events.every(({ agent, time }) => agent === "smith" && Date.parse(time) > 0)).toBe(true);
  expect(events.at(-1)).toMatchObject({ status: "completed", result: "finished", turns: 2 });
  expect(events.at(-1).costDollars).toBeCloseTo(billed(requests), 8);
  expect(JSON.parse((await scene.naisys(["cost", "--json"])).stdout).totalDollars).toBeCloseTo(billed(requests), 8);
  expect((await scene.naisys(["logs", "SMITH", "--json"])).stdout).toBe(stdout);
  expect((await scene.naisys(["logs"])).stdout).toMatch(/smith \| .*\$ echo hi\nsmith \| hi\n/);
});

test("turn and time limits give 4, and a signal 128 and its number", async () => {
  const scene = new Scene();
  expect((await scene.run(["echo 1", "echo 2", "echo 3"], { args: ["--max-turns", "2"], code: 4 })).turns).toHaveLength(
    2,
  );
  await scene.run(["pause 600"], { args: ["--timeout", "1"], code: 4 });
  const { child, requests, ended } = await scene.start(["run", scene.agent()], () => ({
    command: "true",
    delayMs: 60_000,
  }));
  await until(() => requests.length, "a request");
  child.kill("SIGINT");
  expect((await ended).code).toBe(130);
});

test.each([
  [["run"], /missing required argument/],
  [["run", "absent.yaml"], /absent\.yaml/],
  [["run", "smith.yaml", "--max-turns", "many"], /whole number/],
  [["run", "smith"], /in full: smith\.yaml/],
  [["run", "smith.yaml", "do this"], /--task "what to do"/],
  [["rnu", "smith.yaml"], /lists the commands/],
  [["run", "smith.yaml", "--cwd", "absent"], /absent does not exist/],
  [["run", "smith.yaml", "--model", "claude3opsu"], /claude3opus/],
  [["run", "loop"], /Cannot read .*loop/],
  [["stauts"], /--help/],
  [["logs", "nobody"], /no user nobody/],
])("naisys %j is wrong usage", async (args, cause) => {
  const scene = new Scene();
  scene.agent();
  symlinkSync("loop", join(scene.folder, "loop"));
  const { code, stderr, requests } = await scene.naisys(args);
  expect([code, requests.length]).toEqual([2, 0]);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test("a model's escape sequences are spelt out", async () => {
  const { stderr } = await new Scene().run([{ text: "\x1b]0;title\x07", command: "true \x1b[2J" }]);
  expect(stderr).toContain("^[]0;title^G");
  expect(stderr).not.toContain("\x1b");
});

test("a program runs an agent, hears its events, and can stop it", async () => {
  const scene = new Scene();
  mkdirSync(join(scene.folder, "node_modules"));
  symlinkSync(ROOT, join(scene.folder, "node_modules/naisys"));
  const program = scene.write(
    "program.mjs",
    `import { runAgent, UsageError } from "naisys";
     const agent = { username: "lib", agentPrompt: "ROLE", shellModel: "local", spendLimitDollars: 1 };
     const stop = new AbortController();
     const onEvent = (event) => event.type === "command" && stop.abort();
     const first = await runAgent(agent, { signal: stop.signal, onEvent });
     const fail = (event) => {
       if (event.type === "text") throw new Error("mine");
     };
     const thrown = await runAgent(agent, { onEvent: fail }).catch((error) => error.message);
     const second = await runAgent(agent);
     const refused = await runAgent({ username: "x" }).catch((error) => error instanceof UsageError);
     console.log(JSON.stringify([first.status, second.status, second.result, refused, thrown]));`,
  );
  const { code, stdout, stderr, turns } = await scene.naisys(
    [program],
    ["sleep 600", { text: "Next I will look around." }],
    { program: process.execPath },
  );
  expect([code, stderr]).toEqual([0, ""]);
  expect(JSON.parse(stdout)).toEqual(["stopped", "completed", "finished", true, "mine"]);
  expect(turns[1].text).toContain("interrupted");
});

test("with no model, the first run says how to add one and plays the tour", async () => {
  const { code, stdout, requests } = await new Scene().naisys(["start"], [], { env: NO_MODEL });
  expect([code, requests.length]).toEqual([0, 0]);
  expect(stdout).toMatch(/OPENAI_API_KEY[^]*SCRIPTED TOUR[^]*Building Orchard[^]*page_1700[^]*They fall down/);
});
