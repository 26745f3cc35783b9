// Workers that share less with each other than those on one machine do.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hasPostgres, needingPostgres, PASSWORD } from "../support/postgres.js";
import { has } from "../support/programs.js";
import { startRelay } from "../support/relay.js";
import { isAlive, PRICED } from "../support/scene.js";
import { fleets, held, MOVED, NEVER, reaches, turn, turnsOf, WAIT } from "./hosts-support.js";

const { newFleet } = fleets();

needingPostgres("a worker that alone is cut off from the database loses its agent, and later works again", async () => {
  const late = held("touch ~/ran");
  const fleet = await newFleet({ al: ["echo $$ > ~/pid", late.script, WAIT, WAIT, WAIT] });
  await fleet.ok("deploy", fleet.agent("al", PRICED));
  const relay = await startRelay(fleet.url);
  const far = await fleet.worker([], { NAISYS_DATABASE_URL: relay.url });
  await turn(fleet, "al", 2);
  const near = await fleet.worker();

  relay.stall();
  late.release();
  await fleet.ok("mail", "send", "al", "hello", "MEANWHILE");
  const resumed = await turn(fleet, "al", 3);
  expect(resumed.text).toMatch(MOVED);
  expect(resumed.text.match(/MEANWHILE/g)).toHaveLength(1);
  await reaches(fleet, "al", "waiting for mail", ({ holder }) => holder.pid === near.pid);
  const spent = await fleet.ok("cost");

  relay.resume();
  const shell = readFileSync(join(far.folder, "home/al/pid"), "utf8").trim();
  await fleet.until(() => far.log.includes("taken over") && !isAlive(shell), "the end of its shell");
  expect(existsSync(join(far.folder, "home/al/ran"))).toBe(false);
  expect([await fleet.ok("cost"), turnsOf(fleet, "al").length]).toEqual([spent, 3]);

  near.child.kill("SIGTERM");
  await reaches(fleet, "al", "waiting for mail", ({ holder }) => holder.pid === far.pid);
});

test.skipIf(!hasPostgres || !has("bwrap"))(
  "a sandboxed lead and its subagent move between workers that lack their file, and cannot find the database",
  async () => {
    const search = (folder) =>
      `cat /proc/*/environ | tr '\\0' '\\n' | grep -c '^NAISYS_DATABASE_URL='; touch ${folder}/out; touch in && echo "in $PWD"`;
    const probe = () => search(fleet.folder);
    const fleet = await newFleet({
      kid: [probe, NEVER, probe, NEVER],
      al: ["subagent create kid ROLE-k$'i'd.", probe, NEVER, probe, NEVER],
    });
    await fleet.ok("deploy", join(fleet.agent("al", { sandbox: true, subagentMax: 1 }), ".."));
    rmSync(join(fleet.folder, "team"), { recursive: true });
    const confined = async (worker, turns) => {
      for (const [name, number] of Object.entries(turns)) {
        const { latest } = await turn(fleet, name, number);
        expect(latest).toMatch(/^0$/m);
        expect(latest).toContain(`in ${worker.folder}/home/al\n`);
      }
    };
    const first = await fleet.worker();
    await confined(first, { al: 3, kid: 2 });
    const second = await fleet.worker();
    first.child.kill("SIGTERM");
    await confined(second, { al: 5, kid: 4 });
    expect(["out", "team"].filter((name) => existsSync(join(fleet.folder, name)))).toEqual([]);
    expect(JSON.stringify(await fleet.sql("select event from naisys.events"))).not.toContain(PASSWORD);
  },
);
