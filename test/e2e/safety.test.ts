import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needing } from "../support/programs.js";
import { inOrder, KEYS, Scene } from "../support/scene.js";

const FILE_KEY = "deploy-0123456789abcdef";

function expectNowhere(scene, { stdout, stderr }, secret) {
  const places = [["the console", stdout + stderr], ...scene.stored()];
  expect(places.filter(([, text]) => text.includes(secret)).map(([place]) => place)).toEqual([]);
}

test("secrets reach neither the model, the console nor the disk, by any road", async () => {
  const scene = new Scene();
  const file = scene.write(".env", `DEPLOY_TOKEN=${FILE_KEY}\nPLAIN=setting\n`);
  const config = {
    agentPrompt: "Use ${env.DEPLOY_TOKEN}",
    shellEnv: { T: "${env.DEPLOY_TOKEN}" },
    initialCommands: ["echo ${env.DEPLOY_TOKEN}"],
  };
  const script = [
    'env; echo "<$PLAIN> ${#T}"',
    `seq 30000; cat ${file}; seq 30000`,
    'export COPY=$T; llmail send smith,admin "$T" "$T"',
    'endsession "$T" && true',
    'completetask "$T"',
  ];
  const run = await scene.run(script, { config, args: ["--task", `with ${FILE_KEY}`] });
  expect(run.seen[0]).toContain(`<> ${FILE_KEY.length}`);
  expect(run.seen[0]).not.toContain("API_KEY");
  for (const secret of [FILE_KEY, KEYS.OPENAI_API_KEY]) {
    expect(run.requests.some(({ prompt }) => prompt.includes(secret))).toBe(false);
    expectNowhere(scene, run, secret);
  }
});

test("a secret in a subagent's title does not become its name", async () => {
  const config = { subagentMax: 1, shellEnv: { GIVEN_TOKEN: FILE_KEY.toUpperCase() } };
  const scene = new Scene();
  const run = await scene.run(['subagent create "$GIVEN_TOKEN" task; subagent stop 1'], { config });
  const { stdout } = await scene.naisys(["status"]);
  expect(stdout).toContain("smith-secret");
  expectNowhere(scene, run, FILE_KEY);
});

test("shellEnv hands over even what is not inherited", async () => {
  const { seen } = await new Scene().run(["echo $XDG_CACHE_HOME"], {
    config: { shellEnv: { XDG_CACHE_HOME: "/cache" } },
  });
  expect(seen[0]).toMatch(/^\/cache\n/);
});

test("a command that would write the mask over a secret is held back once", async () => {
  const write = "echo 'TOKEN=[secret]' >> f; wc -l < f";
  const { seen } = await new Scene().run([write, write]);
  expect(seen[0]).toContain("not run");
  expect(seen[1]).toMatch(/^1\n/);
});

test("our files are private, apart from the HTML logs", async () => {
  const scene = new Scene();
  await scene.run(["seq 30000"]);
  const ours = scene
    .stored()
    .map(([file]) => file)
    .filter((file) => !/\/(logs|home)\//.test(file));
  expect(ours.length).toBeGreaterThan(0);
  expect(ours.filter((file) => statSync(file).mode & 0o077)).toEqual([]);
});

test("what is typed with echo off stays out of logs, also when it comes too late; a REPL's input does not", async () => {
  const scene = new Scene();
  const run = await scene.run([
    "read -rs -p 'Password: ' p; echo length-${#p}",
    { text: "I will type opensesame.", command: "opensesame" },
    "read -rs -t 1 -p 'Password: ' p",
    { command: "latesesame", delayMs: 2000 },
    "node",
    "6*7",
    "keys C-d",
  ]);
  expect(run.seen[1]).toContain("length-10");
  expect(run.seen[3]).toContain("not sent or run");
  expectNowhere(scene, run, "sesame");
  expect(run.stderr).toContain("> 6*7");
});

test("the guard judges commands and typed input, and not harmless built-ins, wait or initial commands", async () => {
  const scene = new Scene();
  const script = inOrder(["comment 'hi'", "touch denied", "read a; touch $a", "wait 0.1", "denied", "allowed"]);
  const verdict = ({ latest }) => ({
    text: JSON.stringify({ allow: !latest.includes("denied"), reason: "REASON-TEXT" }),
  });
  const config = { commandProtection: "auto", initialCommands: ["true"] };
  const { requests, seen } = await scene.run((request) => (request.tool ? script(request) : verdict(request)), {
    config,
  });
  const asked = requests.filter(({ tool }) => !tool).map(({ body }) => JSON.parse(body.messages.at(-1).content));
  expect(asked.map(({ runs, typesIntoIt }) => runs ?? typesIntoIt)).toEqual([
    "touch denied",
    "read a; touch $a",
    "denied",
    "allowed",
  ]);
  expect(asked[2].runningProgram).toBe("read a; touch $a");
  expect(seen[1]).toContain("REASON-TEXT");
  expect(["denied", "allowed"].map((name) => existsSync(join(scene.home, name)))).toEqual([false, true]);
});

test("a guard that fails refuses, and manual approval with no terminal is refused at the start", async () => {
  const scene = new Scene();
  const script = inOrder(["touch made"]);
  await scene.run((request) => (request.tool ? script(request) : { status: 400 }), {
    config: { commandProtection: "auto" },
  });
  expect(existsSync(join(scene.home, "made"))).toBe(false);
  expect((await scene.run([], { config: { commandProtection: "manual" }, code: 2 })).stderr).toContain(
    "commandProtection",
  );
});

test("the guard is never asked about more than tokenMax", async () => {
  const script = [`echo ${"1234567 ".repeat(600)} > made`];
  const scene = new Scene();
  const { requests } = await scene.run(script, { config: { commandProtection: "auto", tokenMax: 4000 } });
  expect(requests.some(({ body }) => body.response_format)).toBe(false);
  expect(existsSync(join(scene.home, "made"))).toBe(false);
});

test("a job resumes though its folder's name is the value of a secret-looking variable", async () => {
  const scene = new Scene();
  scene.write("customer-portal/file", "");
  const options = { config: { workingDirectory: "customer-portal" }, env: { PROJECT_KEY: "customer-portal" } };
  await scene.run(["echo early$((1+1))"], { ...options, args: ["--max-turns", "1"], code: 4 });
  const run = await scene.run(["ls"], options);
  expect(run.turns[0].text).toContain("early2");
  expect(run.seen[0]).toMatch(/^file\n/);
  expectNowhere(scene, run, "customer-portal");
});

needing("bwrap")("a sandbox keeps the agent file, .env and the database from the agent and its subagent", async () => {
  const scene = new Scene();
  scene.write("work/.env", "PLAIN=visible-outside\n");
  const config = { sandbox: true, workingDirectory: ".", subagentMax: 1 };
  const agent = scene.agent(config, "work/smith.yaml");
  const before = readFileSync(agent, "utf8");
  const attempt = `echo x >> smith.yaml; rm -f smith.yaml; cat .env; find ${scene.data} -name '*.db'; touch ${scene.folder}/escaped; touch "by-$(basename ~)"`;
  const lead = inOrder([attempt, "subagent create Helper CHILD-TASK", "llmail wait"]);
  const child = inOrder([attempt]);
  const { code, requests } = await scene.naisys(["run", agent], (request) =>
    (request.text.includes("ROLE-SMITH") ? lead : child)(request),
  );
  expect(code).toBe(0);
  expect(requests.some(({ latest }) => /visible-outside|\w\.db/.test(latest))).toBe(false);
  expect(readFileSync(agent, "utf8")).toBe(before);
  const made = ["escaped", "work/by-smith", "work/by-smith-helper"].map((name) => existsSync(join(scene.folder, name)));
  expect(made).toEqual([false, true, true]);
});

test("a secret in a title is not stored", async () => {
  const scene = new Scene();
  await scene.run([], { config: { title: "Keeper of ${env.OPENAI_API_KEY}" } });
  expect(
    scene
      .stored()
      .filter(([, text]) => text.includes(KEYS.OPENAI_API_KEY))
      .map(([file]) => file),
  ).toEqual([]);
});
