import { spawn } from "node:child_process";
import { once } from "node:events";
import { hostname } from "node:os";
import { expect, onTestFinished } from "vitest";
import { needingPostgres } from "../support/postgres.js";
import { BIN, billed, PRICED } from "../support/scene.js";
import { fleets, reaches, statusOf, turn, turnsOf, WAIT } from "./hosts-support.js";

const { newFleet } = fleets();
const waits = () => ({ command: WAIT });
const noJobsLeft = (fleet) => fleet.until(async () => !(await fleet.sql("select from naisys.job")).length, "no jobs");

needingPostgres("labels and slots decide who runs where, and any host can watch and steer", async () => {
  const fleet = await newFleet({
    al: [WAIT, "llmail send bob hello FROM-AL", WAIT],
    bob: [WAIT, "llmail send admin hello FROM-BOB", WAIT],
    cy: waits,
    di: waits,
  });
  fleet.agent("al", { hosts: ["GPU", "other"], ...PRICED });
  fleet.agent("bob", { hosts: ["web"] });
  fleet.agent("cy", { hosts: ["mars"] });
  await fleet.ok("deploy", "team");
  const gpu = await fleet.worker(["--label", "gpu", "--slots", "1"]);
  const web = await fleet.worker(["--label", "eu,web", "--label", "big"]);
  await reaches(fleet, "al", "waiting for mail");
  await reaches(fleet, "bob", "waiting for mail");
  await fleet.ok("deploy", fleet.agent("di", { hosts: ["gpu"] }));

  await fleet.ok("talk", "al", "SPEAK");
  expect((await turn(fleet, "al", 2)).latest).toContain("SPEAK");
  expect((await turn(fleet, "bob", 2)).latest).toContain("FROM-AL");
  await turn(fleet, "bob", 3);
  expect(await fleet.ok("mail")).toContain("FROM-BOB");
  expect(await fleet.ok("logs", "bob")).toContain("FROM-AL");
  expect(await fleet.ok("cost")).toMatch(/al .*\$0\.0/);
  const status = await fleet.ok("status");
  expect(status).toMatch(new RegExp(`^al .* ${hostname()}:${gpu.pid} .*\nbob .* ${hostname()}:${web.pid} `, "m"));
  expect(status).toMatch(
    /^cy +waiting for a worker.*\ndi +waiting for a worker[^]*cy: It needs a worker labelled mars/m,
  );

  expect(await fleet.ok("stop", "cy")).toContain("until it is deployed again");
  expect((await statusOf(fleet, "cy")).state).toBe("stopped");
  await fleet.ok("deploy", fleet.agent("al", { hosts: ["big"] }));
  await reaches(fleet, "di", "waiting for mail", ({ holder }) => holder.pid === gpu.pid);
  await fleet.until(() => web.log.includes("al is running"), "al following its new label");
});

needingPostgres("one that completes, is stuck or meets its limit is not run again", async () => {
  const fleet = await newFleet({
    done: [],
    poor: (request) => ({ command: `echo ${request.inputTokens}`, outputTokens: 4000 }),
    stuck: () => ({ text: "Hm." }),
  });
  const done = fleet.agent("done");
  fleet.agent("poor", { ...PRICED, spendLimitDollars: 0.5 });
  fleet.agent("stuck");
  await fleet.ok("deploy", "team");
  const first = await fleet.worker();
  await reaches(fleet, "done", "completed");
  expect((await reaches(fleet, "poor", "spend-limit", ({ note }) => note)).note).toContain("Raise spendLimitDollars");
  await reaches(fleet, "stuck", "stuck", ({ note }) => note);
  await noJobsLeft(fleet);
  const calls = fleet.model.requests.length;
  expect(billed(turnsOf(fleet, "poor"))).toBeLessThanOrEqual(0.5);

  // As if the worker had died between the end of each job and its note of that.
  first.child.kill("SIGKILL");
  await fleet.sql(`update naisys.deployments set course = '{"startSeq": 0}'`);
  const second = await fleet.worker();
  await fleet.until(() => second.log.trim().split("\n").length === 4, "three endings found");
  await noJobsLeft(fleet);
  expect(await fleet.ok("status")).toMatch(/^done +completed.*\npoor +spend-limit.*\nstuck +stuck/m);
  await fleet.ok("stop", "stuck");
  await fleet.ok("deploy", fleet.agent("done", { title: "Changed" }));
  await turn(fleet, "done", 2);
  await reaches(fleet, "done", "completed");
  expect(await fleet.ok("deploy", done)).toContain("has completed its job; --fresh");
  expect(fleet.model.requests).toHaveLength(calls + 1);
  await fleet.ok("deploy", done, "--fresh");
  await turn(fleet, "done", 3);
});

needingPostgres("a lead whose subagent has finished is not told that no mail is coming", async () => {
  const fleet = await newFleet({
    kid: ["completetask done"],
    al: ["subagent create kid ROLE-k$'i'd.; llmail wait", ...Array(3).fill("llmail wait")],
  });
  await fleet.ok("deploy", fleet.agent("al", { subagentMax: 1 }));
  await fleet.worker();
  await reaches(fleet, "al-kid", "completed", ({ holder }) => !holder);
  await reaches(fleet, "al", "waiting for mail", ({ lastCommand }) => lastCommand === "llmail wait");
  await fleet.ok("mail", "send", "al", "hello", "FROM-AFAR");
  const told = await fleet.until(() => turnsOf(fleet, "al").find(({ text }) => text.includes("FROM-AFAR")), "the mail");
  expect(told.text).not.toContain("No mail is coming");
});

needingPostgres("a worker that cannot run an agent says why, and leaves it to another", async () => {
  const fleet = await newFleet({ al: [] });
  await fleet.ok("deploy", fleet.agent("al", { shellEnv: { REGION: "${env.REGION}" } }));
  const lacking = await fleet.worker();
  const { note } = await reaches(fleet, "al", "waiting for a worker", (row) => row.note);
  expect(note).toMatch(new RegExp(`cannot run on .*:${lacking.pid}.*REGION.*not set`));

  await fleet.worker([], { REGION: "eu" });
  expect((await reaches(fleet, "al", "completed")).note).toBeUndefined();
  expect(lacking.log.match(/cannot run/g).length).toBeLessThanOrEqual(2);
});

needingPostgres(
  "after a provider's fault it rests, then goes on: in place, or elsewhere if the key never worked",
  async () => {
    const refusal = { status: 400 };
    const fleet = await newFleet({
      al: ["touch mine", refusal, "test -e mine && completetask found"],
      bob: ({ headers }) => (headers.authorization.includes("wrong") ? refusal : { command: "completetask elsewhere" }),
    });
    for (const name of ["al", "bob"]) fleet.agent(name);
    await fleet.ok("deploy", "team");
    await fleet.worker([], { LOCAL_LLM_API_KEY: "wrong" });
    for (const name of ["al", "bob"]) {
      expect((await reaches(fleet, name, "waiting to retry")).note).toMatch(/scripted failure.*Next try: /);
    }
    await fleet.worker([], { LOCAL_LLM_API_KEY: "right" });
    for (const name of ["al", "bob"]) await reaches(fleet, name, "completed");
    const [, refused, retried, ...rest] = turnsOf(fleet, "al");
    expect(retried.receivedAt - refused.repliedAt).toBeGreaterThan(14_000);
    expect(rest).toEqual([]);
  },
);

needingPostgres("the dashboard shows deployed agents from another host, and its stop lasts", async () => {
  const fleet = await newFleet({ al: waits });
  fleet.agent("al");
  fleet.agent("bob", { hosts: ["mars"] });
  await fleet.ok("deploy", "team");
  await fleet.worker();
  await reaches(fleet, "al", "waiting for mail");
  const web = spawn(BIN, ["web"], { cwd: fleet.folder, env: fleet.env("admin") });
  onTestFinished(() => void web.kill("SIGKILL"));
  const { origin, search } = new URL(String(await once(web.stdout, "data")));
  const agents = async () => (await (await fetch(`${origin}/api/state${search}`)).json()).agents;
  expect(await agents()).toMatchObject([
    { username: "al", running: true, host: hostname() },
    { username: "bob", running: false, wanted: true, state: "waiting for a worker" },
  ]);

  for (const name of ["al", "bob"]) await fetch(`${origin}/api/agents/${name}/stop${search}`, { method: "POST" });
  await noJobsLeft(fleet);
  await fleet.until(async () => (await agents()).every(({ state, wanted }) => state === "stopped" && !wanted), "stops");
  expect(turnsOf(fleet, "al")).toHaveLength(1);
});
