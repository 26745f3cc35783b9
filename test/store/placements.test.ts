import { expect, onTestFinished } from "vitest";
import { Placements } from "../../src/store/postgres/placements.js";
import { needingPostgres, runSql, sharedPostgres } from "../support/postgres.js";
import { until } from "../support/scene.js";
import { World } from "./world.js";

const postgres = sharedPostgres();

// pg-boss declares Node 22, and naisys promises 20. CI runs this on both.
needingPostgres(`pg-boss gives an agent to one worker at a time on Node ${process.versions.node}`, async () => {
  const url = await (await postgres()).newDatabase();
  await new World(url).open();
  const [one, other] = [new Placements(url), new Placements(url)];
  onTestFinished(() => Promise.all([one.close(), other.close()]));
  await Promise.all([one.open(), other.open()]);

  await Promise.all([one.offer(["Al", "bob"]), other.offer(["al"])]);
  const [al, ...more] = await one.claim(9, ["BOB"]);
  expect([al.key, more]).toEqual(["al", []]);
  await other.offer(["al"]);
  const [bob, ...rest] = await other.claim(9, []);
  expect([bob.key, rest]).toEqual(["bob", []]);
  expect(await one.renew([al])).toEqual([]);

  await runSql(url, "update naisys.job set heartbeat_on = now() - interval '11 seconds' where singleton_key = 'al'");
  let taken;
  await until(async () => {
    await other.freeAbandoned();
    [taken] = await other.claim(1, ["bob"]);
    return taken;
  }, "a takeover");
  expect(await one.renew([al])).toEqual([al]);
  await one.giveBack(al);
  await one.withdraw(al);
  expect(await other.renew([taken])).toEqual([]);

  await other.giveBack(taken);
  await other.withdraw(bob);
  await one.offer(["cy", "di"]);
  const claims = await one.claim(9, []);
  expect(claims.map(({ key }) => key).sort()).toEqual(["al", "cy", "di"]);
  await Promise.all(claims.map((claim) => one.giveBack(claim)));
  expect(await other.claim(9, [])).toHaveLength(3);
});
