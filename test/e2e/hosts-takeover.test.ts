import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { needingPostgres } from "../support/postgres.js";
import { isAlive, PRICED } from "../support/scene.js";
import { fleets, held, MOVED, NEVER, reaches, statusOf, turn, turnsOf, WAIT } from "./hosts-support.js";

const { postgres, newFleet } = fleets();

needingPostgres.each(["SIGKILL", "SIGTERM"])(
  "after %s another worker resumes a lead and its subagent",
  async (signal) => {
    const fleet = await newFleet({
      kid: ["export MINE=1", NEVER, 'completetask "mine $MINE"'],
      al: [
        "mkdir sub; cd sub; export KEPT=yes; subagent create kid ROLE-k$'i'd.",
        "sleep 300",
        'echo "$KEPT $PWD"',
        WAIT,
      ],
    });
    await fleet.ok("deploy", fleet.agent("al", { subagentMax: 1, commandTimeoutSeconds: 300 }));
    const first = await fleet.worker();
    await turn(fleet, "kid", 2);
    await reaches(fleet, "al", "running", ({ lastCommand }) => lastCommand === "sleep 300");
    const second = await fleet.worker();
    first.child.kill(signal);
    if (signal === "SIGTERM") {
      expect(await first.ended).toBe(143);
      // Its claim was given back, not left to run out.
      expect(await fleet.sql("select from naisys.job where state = 'active' and retry_count = 0")).toEqual([]);
    }

    const resumed = await turn(fleet, "al", 3);
    expect(resumed.latest).toMatch(MOVED);
    expect(resumed.latest).toContain("interrupted");
    expect((await turn(fleet, "al", 4)).latest).toContain(`yes ${second.folder}/home/al\n`);
    expect((await turn(fleet, "kid", 3)).latest).toMatch(MOVED);
    await fleet.until(async () => (await fleet.ok("mail", "search", "mine 1")).includes("from al-kid"), "the report");
    expect(await fleet.sql("select distinct pid::int from naisys.agents")).toEqual([{ pid: second.pid }]);
  },
);

needingPostgres(
  "an agent is handed over before its old shell has ended, which takes none of the new one's files",
  async () => {
    const fleet = await newFleet({ al: ["(trap '' HUP TERM; sleep 300) & echo $!", WAIT, WAIT, "llmail users", WAIT] });
    await fleet.ok("deploy", fleet.agent("al"));
    const sameHost = { NAISYS_FOLDER: join(fleet.folder, "both") };
    const first = await fleet.worker([], sameHost);
    await reaches(fleet, "al", "waiting for mail");
    await fleet.worker([], sameHost);
    first.child.kill("SIGTERM");
    await fleet.until(async () => (await fleet.sql("select from naisys.job where retry_count > 0")).length, "leaving");
    first.child.kill("SIGSTOP");
    await turn(fleet, "al", 3);
    first.child.kill("SIGCONT");
    await first.ended;
    await fleet.ok("mail", "send", "al", "hello", "there");
    expect((await turn(fleet, "al", 5)).latest).toMatch(/^admin/m);
  },
);

needingPostgres("a thawed worker runs, types, mails and spends nothing more, and its shells end", async () => {
  const [command, password] = [held("touch ~/ran"), held("hunter2")];
  const fleet = await newFleet({
    doer: ["sleep 300 & echo $$ $! > ~/pids", command.script, WAIT],
    typist: ["read -rsp Password: word && touch ~/typed", password.script, WAIT],
    mailer: ["(until test -e ~/go; do sleep 0.1; done; touch ~/gone; llmail send admin late LATE) &", WAIT, WAIT],
  });
  const names = ["doer", "typist", "mailer"];
  for (const name of names) fleet.agent(name, PRICED);
  await fleet.ok("deploy", "team");
  const frozen = await fleet.worker();
  const inHome = (path) => join(frozen.folder, "home", path);
  for (const name of names) await turn(fleet, name, 2);
  await reaches(fleet, "mailer", "waiting for mail");
  const other = await fleet.worker();

  frozen.child.kill("SIGSTOP");
  command.release();
  password.release();
  for (const name of names) await reaches(fleet, name, "waiting for mail", ({ holder }) => holder.pid === other.pid);
  writeFileSync(inHome("mailer/go"), "");
  await fleet.until(() => existsSync(inHome("mailer/gone")), "the late mail being tried");
  const [spent, calls] = [await fleet.ok("cost"), fleet.model.requests.length];
  frozen.child.kill("SIGCONT");

  await fleet.until(() => frozen.log.match(/taken over/g)?.length === 3, "the losses being noticed");
  const pids = readFileSync(inHome("doer/pids"), "utf8").trim().split(" ");
  await fleet.until(() => !pids.some(isAlive), "the end of the shell and its job");
  expect(["doer/ran", "typist/typed"].map(inHome).filter(existsSync)).toEqual([]);
  expect(await fleet.ok("mail", "search")).toBe("No mail found.\n");
  expect([await fleet.ok("cost"), fleet.model.requests.length]).toEqual([spent, calls]);
  expect(Object.values(await fleet.places())).toEqual(names.map(() => other.pid));
});

needingPostgres(
  "while the database is away, for longer than a heartbeat, agents pause and then go on in place",
  async () => {
    const reply = held("llmail send bob hello DURING");
    const fleet = await newFleet({ al: [reply.script, WAIT], bob: [WAIT, WAIT] });
    for (const name of ["al", "bob"]) fleet.agent(name, PRICED);
    const workers = await Promise.all([fleet.worker(["--slots", "1"]), fleet.worker(["--slots", "1"])]);
    await fleet.ok("deploy", "team");
    await turn(fleet, "al", 1);
    await reaches(fleet, "bob", "waiting for mail");
    await fleet.worker();
    const places = await fleet.places();

    const server = await postgres();
    await server.stop({ crash: true });
    reply.release();
    await sleep(12_000);
    expect(fleet.model.requests).toHaveLength(2);
    await server.start();

    expect((await turn(fleet, "bob", 2)).text.match(/DURING/g)).toHaveLength(1);
    await reaches(fleet, "al", "waiting for mail");
    await sleep(6000);
    expect(await fleet.places()).toEqual(places);
    expect(turnsOf(fleet, "al").at(-1).text).not.toContain("restarted");
    expect((await statusOf(fleet, "al")).spentDollars).toBeLessThan(0.05);
    expect(workers.map(({ log }) => log).join()).toMatch(/is away[^]*is back/);
  },
);
