import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { billed, byMarker, inOrder, isAlive, PRICED, ROOT, Scene, until } from "../support/scene.js";
import { runTeam, turnsOf } from "./team-support.js";

test("members know each other, and mail goes whole, is answered, listed, read and searched", async () => {
  const body = "it's `é` 🦜 $5\n\tsecond line\n";
  const { code, stdout, stderr, seenBy, requests } = await runTeam({
    ann: [
      "llmail users",
      `llmail send BOB topic <<'E'\n${body}E`,
      "llmail wait",
      "llmail inbox; llmail search SECOND; llmail read 1",
    ],
    bob: ["llmail wait", "llmail reply 1 thanks"],
  });
  expect([code, stdout]).toEqual([0, "ann: finished\nbob: finished\n"]);
  expect(seenBy("ann")[0]).toMatch(/bob \(bob-title\): teammate, /);
  expect(turnsOf(requests, "ROLE-bob.").at(-1).text.split(`[mail 1 from ann to bob: topic]\n${body}`)).toHaveLength(2);
  expect(seenBy("ann")[3]).toContain(
    `mail 2 from bob to ann: Re: topic\nmail 1 from ann to bob: topic\n[mail 1 from ann to bob: topic]\n${body}`,
  );
  expect(
    stderr
      .trim()
      .split("\n")
      .filter((line) => !/^(ann|bob|team) \| /.test(line)),
  ).toEqual([]);
});

test("mail's limits: who exists, whose it is, its size, a large one in part, and the blackout", async () => {
  const script = [
    "llmail send smith,nobody s b; llmail inbox",
    "seq 9000 | llmail send smith s",
    "seq 2000 | llmail send smith large",
    "llmail send smith held HELD-$((1+1))",
    "true",
    "llmail read 1 | tail -1; llmail read 77",
    "llmail wait 0.1",
  ];
  const { seen } = await new Scene().run(script, {
    config: { mailMessageTokenMax: 9000, outputTokenMax: 500, mailBlackoutCycles: 2 },
  });
  expect(seen[0]).toMatch(/no user nobody\. There are: admin, smith\.\nNo mail\./);
  expect(seen[1]).toMatch(/mailMessageTokenMax[^]*\[exit 1\]/);
  expect(seen[2]).toMatch(/\n1\n2\n[^]{100,2000}cut short, llmail read 1/);
  expect(seen.map((text) => text.includes("HELD-2")).indexOf(true)).toBe(5);
  expect(seen[5]).toMatch(/^2000\n.*no mail 77/);
  expect(seen[6]).toMatch(/no mail came[^]*\[exit 1\]/);
});

test("a team that only waits is told so once each, and then ends: 5, or 0 if a member completed", async () => {
  const waiting = () => ({ command: "llmail wait" });
  const stuck = await runTeam({ ann: waiting, bob: waiting });
  expect(stuck.code).toBe(5);
  for (const name of ["ann", "bob"]) expect(stuck.seenBy(name)).toEqual([expect.stringContaining("No mail is coming")]);
  const done = await runTeam({ ann: [], bob: waiting });
  expect(done.code).toBe(0);
  expect(done.seenBy("bob")).toEqual([expect.stringContaining("Finished: ann")]);
});

test("one member's failure does not stop the others, and gives the run its code", async () => {
  const failed = await runTeam({ ann: () => ({ status: 401 }), bob: ["sleep 0.5; touch ~/done"] });
  expect(failed.code).toBe(1);
  expect(existsSync(join(failed.scene.data, "home/bob/done"))).toBe(true);
  const refused = await runTeam({ ann: [], bob: [] }, { ann: { workingDirectory: "absent" } });
  expect(refused.code).toBe(2);
  expect(refused.stderr).toMatch(/bob \| .*completed/);
});

test("a subagent works in its lead's folder with its own home, reports back, and does not flood the console", async () => {
  const script = byMarker({
    "ROLE-SMITH": inOrder([
      "subagent create 'Word Counter' CHILD-TASK; llmail wait",
      "subagent list; subagent flush 1; subagent flush 1",
    ]),
    "CHILD-TASK": inOrder(["echo noise$((1+1))", 'completetask "$PWD $HOME"']),
  });
  const scene = new Scene();
  const { requests, stderr } = await scene.run(script, { config: { subagentMax: 1 } });
  const lead = turnsOf(requests, "ROLE-SMITH");
  expect(lead[1].latest).toContain(`Subagent 1 completed]\n${scene.home} ${scene.home}-word-counter\n`);
  expect(lead[2].latest).toMatch(/1 smith-word-counter, completed: CHILD-TASK[^]*noise2[^]*Nothing new/);
  expect(stderr.slice(0, stderr.indexOf("subagent list"))).not.toContain("noise2");
});

test("subagentMax counts all descendants, a refused create leaves nothing, and a failure is mailed", async () => {
  const scene = new Scene();
  const script = byMarker({
    "ROLE-SMITH": inOrder([
      "subagent create a MIDDLE-TASK; llmail wait",
      "subagent create c LEAF-TASK",
      "subagent stop 1; subagent create d BROKEN-TASK; llmail wait",
    ]),
    "MIDDLE-TASK": inOrder(["subagent create b LEAF-TASK; llmail send smith ready now; pause 600"]),
    "LEAF-TASK": () => ({ command: "pause 600" }),
    "BROKEN-TASK": () => ({ status: 401 }),
  });
  const lead = turnsOf((await scene.run(script, { config: { subagentMax: 2 } })).requests, "ROLE-SMITH");
  expect(lead[2].latest).toMatch(/subagentMax is 2[^]*\[exit 1\]/);
  expect(lead[3].latest).toContain("Subagent 2 ended: failed");
  expect(readdirSync(join(scene.data, "home")).sort()).toEqual(["smith", "smith-a", "smith-b", "smith-d"]);
  expect((await scene.naisys(["status"])).stdout).toMatch(
    /^smith +completed.*\n {2}smith-a +stopped.*\n {4}smith-b +stopped.*\n {2}smith-d +failed/m,
  );
});

test("subagents end with their lead and resume with it", async () => {
  const scene = new Scene();
  const config = { subagentMax: 1 };
  const pidFile = join(scene.home, "pid");
  const first = byMarker({
    "ROLE-SMITH": inOrder(["subagent create a CHILD-TASK; llmail wait"]),
    "CHILD-TASK": inOrder(["echo early$((1+1))", "sh -c 'echo $$ > pid.new; mv pid.new pid; exec sleep 300'"]),
  });
  const { child, ended } = await scene.start(["run", scene.agent(config)], first);
  await until(() => existsSync(pidFile), "the child's command started");
  child.kill("SIGKILL");
  await ended;
  await until(() => !isAlive(readFileSync(pidFile, "utf8").trim()), "the child's process ended");

  const second = byMarker({
    "ROLE-SMITH": ({ text }) => ({ command: text.includes("RESUMED-RESULT") ? "completetask done" : "llmail wait" }),
    "CHILD-TASK": ({ text }) => ({
      command: `completetask ${/early2[^]*interrupted/.test(text) ? "RESUMED-RESULT" : "lost"}`,
    }),
  });
  expect((await scene.run(second, { config })).stdout).toBe("done\n");
});

test("subagents at once spend from their lead's limit, and cannot pass it", async () => {
  let turn = 0;
  const spend = () => ({ command: `echo ${turn++}`, outputTokens: 1500 });
  const lead = inOrder(["for i in 1 2 3; do subagent create w CHILD-TASK; done", ...Array(99).fill(spend)]);
  const script = byMarker({ "ROLE-SMITH": lead, "CHILD-TASK": () => ({ ...spend(), delayMs: 50 }) });
  const { requests } = await new Scene().run(script, {
    config: { ...PRICED, subagentMax: 3, spendLimitDollars: 1 },
    code: 3,
  });
  expect(requests.some(({ text }) => !text.includes("ROLE-SMITH"))).toBe(true);
  expect(billed(requests)).toBeLessThanOrEqual(1);
  expect(billed(requests)).toBeGreaterThan(0.8);
});

test("from another terminal: status, logs -f, talk, mail both ways, and stop", async () => {
  const scene = new Scene();
  const script = ["pause 600", "llmail send admin question ASKED-TEXT; llmail wait", "llmail wait"];
  const agent = await scene.start(["run", scene.agent(), "--task", "TASK-TEXT"], script);
  const status = async () => (await scene.naisys(["status"])).stdout;
  await until(
    async () => /smith +paused .*\d+\/60000 +\$0\.00 of \$5\.00 +TASK-TEXT +pause 600/.test(await status()),
    "it paused",
  );
  const logs = await scene.start(["logs", "-f"]);

  await scene.naisys(["talk", "Smith", "TALK", "TEXT"]);
  await until(async () => (await status()).includes("waiting for mail"), "it waits");
  expect(agent.requests[1].latest).toContain("[admin says] TALK TEXT");
  expect((await scene.naisys(["mail"])).stdout).toContain("ASKED-TEXT");
  expect((await scene.naisys(["mail"])).stdout).toMatch(/^No unread mail/);
  await scene.naisys(["mail", "reply", "1"], [], { input: "ANSWER-TEXT" });
  await until(() => logs.printed.stdout.includes("smith | ANSWER-TEXT"), "the log followed");

  expect((await scene.naisys(["stop", "smith"])).stdout).toContain("has stopped");
  expect((await agent.ended).code).toBe(143);
  await scene.naisys(["mail", "send", "smith", "later", "WAITED-TEXT"]);
  expect((await scene.run([])).turns[0].latest).toMatch(/from admin[^]*WAITED-TEXT/);
});

test("status does not show a running agent as its last run ended", async () => {
  const scene = new Scene();
  await scene.run([]);
  const { requests } = await scene.start(["run", scene.agent()], () => ({ command: "true", delayMs: 60_000 }));
  await until(() => requests.length, "a request");
  expect((await scene.naisys(["status"])).stdout).toMatch(/smith +thinking/);
});

test.each(["code-team", "website-team"])("the example %s starts", async (name) => {
  const { code, stdout } = await new Scene().naisys(["run", join(ROOT, "agents", name), "--model", "local"]);
  expect(code).toBe(0);
  expect(stdout.trim().split("\n")).toHaveLength(readdirSync(join(ROOT, "agents", name)).length);
});
