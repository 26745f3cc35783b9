import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { billed, FINISH, inOrder, PRICED, Scene, until } from "../support/scene.js";

const noisy = (count) => Array.from({ length: count }, (_, i) => `head -c 600 /dev/urandom | base64; echo step${i}`);

test("no request exceeds tokenMax, the model is warned first, and the task is never lost", async () => {
  const { requests, turns } = await new Scene().run(noisy(40), {
    config: { tokenMax: 4000 },
    args: ["--task", "TASK-TEXT"],
  });
  expect(Math.max(...requests.map(({ inputTokens }) => inputTokens))).toBeLessThanOrEqual(4000);
  expect(turns.every(({ text }) => text.includes("TASK-TEXT"))).toBe(true);
  const lastOfSession = turns.filter((turn, i) => turns[i + 1]?.inputTokens < turn.inputTokens);
  expect(lastOfSession.length).toBeGreaterThan(1);
  expect(lastOfSession.every(({ text }) => text.includes("nearly full"))).toBe(true);
  // What the last command of a session printed is shown in the next.
  for (let i = 0; i < 40; i++) expect(turns[i + 1].text).toContain(`step${i}`);
});

test("tokenMax holds for text that a real tokenizer would find cheap, and this one does not", async () => {
  const padding = Array.from({ length: 12 }, (_, i) => `printf '%7000s\\n' ${i}`);
  const { requests } = await new Scene().run(padding, { config: { tokenMax: 4000 } });
  expect(Math.max(...requests.map(({ inputTokens }) => inputTokens))).toBeLessThanOrEqual(4000);
});

test("a new session has the note, the dream, the folder, the jobs and the initial commands, on the same shell", async () => {
  const script = ["mkdir d; cd d; V=7; echo old$V; sleep 555 &", 'endsession "keep `this` $5"', "echo kept$V"];
  const { turns, requests, seen } = await new Scene().run(script, {
    config: { initialCommands: ["echo init$((1+1))"] },
  });
  for (const text of ["keep `this` $5", "SIDE-CALL-ANSWER", "smith/d", "sleep 555", "init2"])
    expect(turns[2].text).toContain(text);
  expect(turns[2].text).not.toContain("old7");
  expect(seen[2]).toContain("kept7");
  // The dream carries on the session, so the provider's cache pays for it.
  expect(requests[2].prompt.startsWith(turns[1].prompt.slice(0, -1))).toBe(true);
});

test("a failed dream passes on the note, the last steps and the earlier hand-over", async () => {
  const script = inOrder(["endsession first", "echo fact$((1+1))", "endsession second"]);
  const dreams = [{ text: "EARLIER-DREAM" }, { status: 400 }];
  const { turns } = await new Scene().run((request) => (request.tool ? script(request) : dreams.shift()));
  for (const text of ["second", "fact2", "EARLIER-DREAM"]) expect(turns[3].text).toContain(text);
});

test("a provider's overflow starts a new session, and another dreamModel is told the story", async () => {
  const full = { status: 400, body: { error: { type: "exceed_context_size_error", message: "too long" } } };
  const { turns, requests } = await new Scene().run([...noisy(8), full], { config: { dreamModel: "claude3haiku" } });
  expect(turns[9].inputTokens).toBeLessThan(turns[8].inputTokens / 2);
  expect(requests.find(({ url }) => url.includes("messages")).text).toMatch(/step0[^]*step7/);
});

test("a program that is running lives on into the next session", async () => {
  const { turns, seen } = await new Scene().run(["endsession next; read a; echo got-$a", "x"]);
  expect(turns[1].text).toContain("still running");
  expect(seen[1]).toContain("got-x");
});

test("sessions that do nothing new end the run as stuck; an oversized prompt or note is explained", async () => {
  let note = 0;
  expect((await new Scene().run(() => ({ command: `endsession ${note++}` }), { code: 5 })).stderr).toContain(
    "sessions in a row",
  );
  const config = { tokenMax: 2000, agentPrompt: "word ".repeat(4000) };
  expect((await new Scene().run([], { config, code: 2 })).stderr).toContain("tokenMax");
  expect((await new Scene().run(["seq 9000 | endsession"], { config: { tokenMax: 4000 } })).seen[0]).toContain(
    "in a file",
  );
});

test("a killed run resumes with its context, folder and exports, and secrets from the configuration", async () => {
  const scene = new Scene();
  const config = { shellEnv: { MY_TOKEN: "${env.MY_TOKEN}" } };
  const env = { MY_TOKEN: "token-0123456789" };
  const script = [
    "mkdir d; cd d; export K=9 COPY=$MY_TOKEN; echo early$K",
    { commands: ["echo x >> ~/count; sleep 300", "touch ~/later"] },
  ];
  const { child, ended } = await scene.start(["run", scene.agent(config)], script, { env });
  await until(() => existsSync(join(scene.home, "count")), "the second command started");
  child.kill("SIGKILL");
  await ended;
  const { turns, seen } = await scene.run(['echo $K ${#MY_TOKEN} "<${COPY//[a-z0-9-]}>" $PWD'], { config, env });
  expect(turns[0].text).toMatch(/early9[^]*interrupted[^]*not run/);
  expect(seen[0]).toMatch(/^9 16 <> \S+\/d\n/);
  expect(readFileSync(join(scene.home, "count"), "utf8")).toBe("x\n");
  expect(existsSync(join(scene.home, "later"))).toBe(false);
});

test("a job is its file, folder and task; a changed prompt or model keeps the job and starts a session", async () => {
  const scene = new Scene();
  scene.write("other/file", "");
  const afterStop = async (options) => {
    await scene.run(["export K=9; echo early$K"], { args: ["--fresh", "--max-turns", "1"], code: 4 });
    const { turns, seen } = await scene.run(["echo k=$K"], options);
    return [turns[0].text.includes("early9"), turns[0].text.includes("SIDE-CALL-ANSWER"), seen[0].includes("k=9")];
  };
  expect(await afterStop({})).toEqual([true, false, true]);
  expect((await scene.run([])).turns[0].text).not.toContain("early9");
  for (const args of [["--fresh"], ["--task", "new"], ["--cwd", "other"]])
    expect(await afterStop({ args })).toEqual([false, false, false]);
  for (const config of [{ agentPrompt: "NEW" }, { shellModel: "local/other" }]) {
    expect((await afterStop({ config })).slice(1)).toEqual([true, true]);
  }
});

test("a script goes on where it stopped", async () => {
  const scene = new Scene();
  scene.write("script.yaml", "- echo 1 >> ran\n- endsession next\n- echo 2 >> ran\n- echo 3 >> ran\n");
  const config = { shellModel: "script/script.yaml" };
  await scene.run([], { config, args: ["--max-turns", "3"], code: 4 });
  await scene.run([], { config });
  expect(readFileSync(join(scene.home, "ran"), "utf8")).toBe("1\n2\n3\n");
});

const KILLS = Number(process.env.TEST_KILLS ?? 12);

test(`${KILLS} kills at random moments lose no journal entry or spend, and repeat no command`, {
  timeout: KILLS * 10_000,
}, async () => {
  const scene = new Scene();
  const agent = scene.agent({ ...PRICED, tokenMax: 6000, replyTokenMax: 300, spendLimitDollars: 1e4 });
  let issued = 0;
  const script = ({ tool }) =>
    tool ? { command: `echo ${++issued} >> ~/ran; export LAST=${issued}` } : { text: "dream" };
  const requests = [];
  const printed = [];
  const moments = fc.sample(
    fc.record({ atStart: fc.integer({ min: 0, max: 4 }), ms: fc.noBias(fc.integer({ min: 0, max: 150 })) }),
    KILLS,
  );
  for (const { atStart, ms } of moments) {
    const run = await scene.start(["run", agent, "--json"], script);
    if (atStart !== 0) await until(() => run.requests.length || run.child.exitCode !== null, "a request");
    await sleep(atStart === 0 ? ms * 2 : ms);
    run.child.kill("SIGKILL");
    const { code, stdout, stderr } = await run.ended;
    expect(code, stderr + stdout.slice(-500)).toBe("SIGKILL");
    requests.push(...run.requests);
    printed.push(...stdout.split("\n").slice(0, -1));
  }
  const last = await scene.naisys(["run", agent], ["echo last=$LAST", FINISH]);
  expect(last.code).toBe(0);
  requests.push(...last.requests);

  const journal = (await scene.naisys(["logs", "smith", "--json", "-n", "10000000"])).stdout.trim().split("\n");
  const kept = new Set(journal);
  expect(printed.filter((line) => !kept.has(line))).toEqual([]);
  const events = journal.map((line) => JSON.parse(line));
  const numberOf = (event) => (event.type === "command" ? /^echo (\d+) /.exec(event.command)?.[1] : undefined);
  const begun = new Set(events.map(numberOf));
  const finished = events.flatMap((event, i) => (events[i + 1]?.outcome && numberOf(event)) || []);
  const ran = readFileSync(join(scene.home, "ran"), "utf8").trim().split("\n");
  const distinct = new Set(ran);
  expect(distinct.size).toBe(ran.length);
  expect(ran.filter((number) => !begun.has(number))).toEqual([]);
  expect(finished.filter((number) => !distinct.has(number))).toEqual([]);
  expect(events.findLast(({ text }) => text?.startsWith("last=")).text).toBe(`last=${finished.at(-1)}`);

  const { totalDollars, unknownDollars } = JSON.parse((await scene.naisys(["cost", "--json"])).stdout);
  expect(totalDollars).toBeGreaterThanOrEqual(billed(requests) - 1e-6);
  expect(totalDollars - unknownDollars).toBeLessThanOrEqual(billed(requests) + 1e-6);
});

test.each(["pause soon", "llmail wait forever", "grep sleep absent.sh"])(
  "%s does not wait, so repeating it is stuck",
  async (command) => {
    const { turns } = await new Scene().run(Array(12).fill(command), { code: 5 });
    expect(turns).toHaveLength(6);
  },
);

test.each([
  "sleep .01; false",
  "sh -c '/bin/sleep 0.01'",
  "for i in 1; do sleep $((0)); done",
  "true\npause 0.01s",
  "llmail wait 0.01",
])("%j waits, so repeating it is no cycle", async (command) => {
  const { turns } = await new Scene().run(Array(8).fill(command));
  expect(turns).toHaveLength(9);
});
