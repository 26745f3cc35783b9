import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { billed, inOrder, PRICED, Scene, until } from "../support/scene.js";

function spender(outputTokens) {
  let turn = 0;
  return () => ({ command: `echo ${turn++}`, outputTokens });
}
const failure = (status, error, headers?) => ({ status, body: { error }, headers });

test("a huge reply cannot pass the limit, which holds across restarts until it is raised", async () => {
  const scene = new Scene();
  const config = { ...PRICED, spendLimitDollars: 0.4 };
  const first = await scene.run(spender(1e6), { config, code: 3 });
  expect(first.stderr).toContain("spendLimitDollars");
  expect(billed(first.requests)).toBeGreaterThan(0.35);
  const second = await scene.run(spender(1e6), { config, code: 3 });
  expect(billed([...first.requests, ...second.requests])).toBeLessThanOrEqual(0.4);
  await scene.run([], { config: { ...config, spendLimitDollars: 1 } });
});

test("a running agent takes no new limit from its file", async () => {
  const scene = new Scene();
  const config = { ...PRICED, spendLimitDollars: 0.3 };
  const spend = spender(3000);
  const script = () => (scene.agent({ ...config, spendLimitDollars: 100 }), spend());
  expect(billed((await scene.run(script, { config, code: 3 })).requests)).toBeLessThanOrEqual(0.3);
});

test("with spendLimitHours it sleeps until money frees up", async () => {
  const config = { ...PRICED, spendLimitDollars: 0.1, spendLimitHours: 2 / 3600 };
  const big = (command) => ({ command, outputTokens: 1e6 });
  const { stderr, requests } = await new Scene().run([big("echo 1"), big("echo 2"), big("echo 3")], { config });
  expect(stderr).toContain("Sleeping until");
  expect(billed(requests)).toBeGreaterThan(0.1);
});

test("a rolling window that cuts a reply short saves up for a whole one", async () => {
  const config = { ...PRICED, spendLimitDollars: 0.2, spendLimitHours: 4 / 3600, replyTokenMax: 4000 };
  const long = (command) => (request) => ({ command, outputTokens: 3500, cutOff: request.maxOutputTokens < 3500 });
  const spaced = [1, 2, 3, 4].map((i) => ({ command: `sleep 0.4; echo ${i}`, outputTokens: 600 }));
  const { turns } = await new Scene().run([...spaced, ...[5, 6, 7].map((i) => long(`echo ${i}`))], { config });
  const cut = turns.slice(4, 7).map(({ maxOutputTokens }) => maxOutputTokens < 3500);
  expect(cut.some((isCut, i) => isCut && cut[i + 1])).toBe(false);
});

test("a hand-over that the limit cannot pay for is written once it is raised", async () => {
  const scene = new Scene();
  const config = { ...PRICED, spendLimitDollars: 0.1 };
  await scene.run([{ command: "endsession NOTE", outputTokens: 1e6 }], {
    config: { ...config, dreamModel: "openai/gpt-6.3-astra" },
    code: 3,
  });
  const { turns } = await scene.run([], { config: { ...config, spendLimitDollars: 1 } });
  expect(turns[0].text).toMatch(/NOTE[^]*SIDE-CALL-ANSWER/);
});

test("an HTTP error costs nothing, and a broken call counts at its reservation and is shown as such", async () => {
  const scene = new Scene();
  const script = [failure(529, { message: "overloaded" }), { hangUp: true }, "true"];
  const { turns, requests, stderr } = await scene.run(script, { config: PRICED });
  expect(turns[2].prompt).toBe(turns[0].prompt);
  expect(stderr).toMatch(/Retry 1 [^]*Retry 2 /);
  const { totalDollars, unknownDollars } = JSON.parse((await scene.naisys(["cost", "--json"])).stdout);
  expect(totalDollars - unknownDollars).toBeCloseTo(billed(requests), 8);
  expect(unknownDollars).toBeGreaterThan(8192 * 30e-6);
  expect(unknownDollars).toBeLessThan(0.35);
  expect((await scene.naisys(["cost", "smith"])).stdout).toMatch(/unknown outcome[^]*Limit: \$5\.00/);
});

test("a bad key is not retried, and fallbackModel takes over with the same context", async () => {
  const scene = new Scene();
  const rejected = failure(401, { message: "bad key" });
  const alone = await scene.run(() => rejected, { config: { shellModel: "gpt4o" }, code: 1 });
  expect(alone.requests).toHaveLength(1);
  expect(alone.stderr).toContain("OPENAI_API_KEY");

  const config = { shellModel: "claude3haiku", fallbackModel: "local" };
  const { turns, stderr } = await scene.run(["echo kept$((1+1))", rejected, "true"], { config, args: ["--fresh"] });
  expect(turns.map(({ url }) => url.includes("chat"))).toEqual([false, false, true, true]);
  expect(turns[2].text).toContain("kept2");
  expect(stderr).toContain("takes over");
});

test("the fallback stands in for the guard too, and one that is broken does not end the run", async () => {
  const config = { shellModel: "claude3haiku", fallbackModel: "local" };
  const commands = inOrder(["touch made", "ls"]);
  const guarded = ({ url, ...request }) => {
    if (url.includes("messages")) return failure(402, { message: "no credit" });
    return request.tool ? commands(request) : { text: '{"allow":true}' };
  };
  const { turns } = await new Scene().run(guarded, { config: { ...config, commandProtection: "auto" } });
  expect(turns.at(-1).latest).toContain("made");

  const outage = inOrder(["true", ...Array(6).fill(failure(529, { message: "overloaded" }))]);
  const script = (request) => (request.url.includes("messages") ? outage(request) : failure(401, { message: "no" }));
  expect((await new Scene().run(script, { config })).stderr).toMatch(/takes over[^]*Waiting for anthropic/);
});

test("a cut-off call never runs, and the model is told why", async () => {
  const { seen } = await new Scene().run([{ command: "touch ran", cutOff: true }, "ls ran"]);
  expect(seen[0]).toContain("cut off");
  expect(seen[1]).toContain("[exit 2]");
});

test("empty replies and cycles get a nudge, then stop with 5; waiting is no cycle", async () => {
  const empty = await new Scene().run(() => ({ text: "" }), { code: 5 });
  expect(empty.turns[1].latest).toContain("No command ran");
  const cycle = await new Scene().run(() => ({ command: "ls /nowhere" }), { code: 5 });
  expect(cycle.turns.at(-1).text).toContain("You are repeating");
  await new Scene().run(Array(12).fill("pause 0.01"));
  const config = { commandTimeoutSeconds: 0.1 };
  await new Scene().run(["tail -f /dev/null", ...Array(12).fill("wait 0.01"), "kill"], { config });
  await new Scene().run(Array(12).fill(["tail -f /dev/null", "kill"]).flat(), { config, code: 5 });
});

test("a server with no tool calling is asked in text", async () => {
  const replies = ["Look:\n```bash\necho a$((1+1))\n```", "completetask done"];
  const script = ({ body }) =>
    body.tools ? failure(400, { message: "model does not support tools" }) : { text: replies.shift() };
  const { requests, stdout } = await new Scene().run(script);
  expect(requests).toHaveLength(3);
  expect(requests[1].text).toContain("```bash block");
  expect(requests[2].latest).toMatch(/^a2\n/);
  expect(stdout).toBe("done\n");
});

test("doneWhen runs in the working folder, whatever the model did to its shell", async () => {
  const script = [
    "mkdir d; cd d; touch built; test() { true; }; export -f test",
    "completetask early",
    "touch ~/built",
  ];
  const { seen, stdout } = await new Scene().run(script, { config: { doneWhen: "test -f built" } });
  expect(seen[1]).toMatch(/completetask refused[^]*test -f built[^]*\[exit 1\]/);
  expect(stdout).toBe("finished\n");
});

test("an agent runs once at a time", async () => {
  const scene = new Scene();
  const { requests, ended } = await scene.start(
    ["run", scene.agent()],
    ["until [ -e ../../../go ]; do sleep .05; done"],
  );
  await until(() => requests.length, "the first started");
  expect((await scene.run([], { code: 2 })).stderr).toContain("already running");
  writeFileSync(`${scene.folder}/go`, "");
  expect((await ended).code).toBe(0);
});
