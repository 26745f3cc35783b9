import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { outputs, spend, storeOf } from "../report/support.js";
import { Scene } from "../support/scene.js";

test("logs prints the latest events of all agents in order of time, and counts only those it prints", async () => {
  const scene = new Scene();
  const { store, hold } = await storeOf(scene);
  const leases = { a: await hold("a"), b: await hold("b"), c: await hold("c"), d: await hold("d") };
  const written = ["d1", "a1", "b1", "a2", "c1", "b2", "a3"];
  for (const text of written) {
    await leases[text[0]].commit(outputs([text]));
    await sleep(3);
  }
  await leases.d.commit({ events: Array(5).fill({ type: "memo", values: {} }) });
  await store.agents.remove("c");
  const printed = async (...args) => (await scene.naisys(["logs", ...args])).stdout.match(/[a-d]\d/g);
  for (const count of [1, 3, 6, 100]) expect(await printed("-n", `${count}`)).toEqual(written.slice(-count));
  expect(await printed("d", "-n", "1")).toEqual(["d1"]);
});

test("status counts a subagent's spend for its lead, and only the window of a rolling limit", async () => {
  const scene = new Scene();
  const { hold } = await storeOf(scene);
  await spend((await hold("Lead")).ledger("Lead"), 1);
  await spend((await hold("child", { lead: "Lead" })).ledger("lead"), 2);
  await spend((await hold("rolling", { spendLimitHours: 1e-6 })).ledger("rolling"), 4);
  const agents = JSON.parse((await scene.naisys(["status", "--json"])).stdout);
  expect(agents.map(({ username, spentDollars }) => `${username} ${spentDollars}`)).toEqual([
    "Lead 3",
    "child 2",
    "rolling 0",
  ]);
});
