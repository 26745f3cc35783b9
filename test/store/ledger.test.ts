import { setImmediate as breathe } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Gate, SpendLimitError } from "../../src/agent/gate.js";
import { ModelError } from "../../src/model/types.js";
import { until } from "../support/scene.js";
import { billed, onBothDatabases, profile, request, USAGE, World } from "./world.js";

const HOUR = 3_600_000;

async function pay(ledger, amount, limit) {
  await ledger.settle((await ledger.reserve(request(amount, limit))).id, billed(amount));
}

test("a rolling window agrees with adding up the charges", async () => {
  const { spending } = await new World().open();
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const limit = { amount: 100, windowMs: 50 };
  let accounts = 0;
  const steps = fc.array(fc.record({ waitMs: fc.nat(30), amount: fc.integer({ min: 1, max: 60 }) }), {
    size: "medium",
  });
  await fc.assert(
    fc.asyncProperty(steps, async (calls) => {
      const ledger = spending.ledger(`account${++accounts}`);
      const charges = [];
      const spentAt = (now) =>
        charges.filter(({ time }) => time > now - 50).reduce((sum, { amount }) => sum + amount, 0);
      for (const { waitMs, amount } of calls) {
        vi.setSystemTime(Date.now() + waitMs);
        const answer = await ledger.reserve(request(amount, limit));
        let freesAt = Date.now();
        while (spentAt(freesAt) + amount > 100) freesAt++;
        if (freesAt > Date.now()) {
          expect(answer).toEqual({ state: "exhausted", spent: spentAt(Date.now()), freesAt });
        } else {
          await ledger.settle(answer.id, billed(answer.amount));
          charges.push({ time: Date.now(), amount });
        }
      }
    }),
    { numRuns: 40 },
  );
});

onBothDatabases((newWorld) => {
  test("a reservation is granted, contended, cut to what is left, then refused", async () => {
    const world = await newWorld();
    const [one, two] = [(await world.open()).spending.ledger("Team"), (await world.open()).spending.ledger("team")];
    const first = await one.reserve(request(70));
    expect(first).toMatchObject({ state: "granted", amount: 70 });
    expect(await two.reserve(request(70, undefined, 10))).toEqual({ state: "contended" });
    await expect(two.changed(AbortSignal.abort(new Error("stopped")))).rejects.toThrow("stopped");
    await Promise.all([two.changed(), one.settle(first.id, billed(40))]);
    const second = await two.reserve(request(70, undefined, 10));
    expect(second).toMatchObject({ state: "granted", amount: 60 });
    await two.settle(second.id, { state: "unknown" });
    await two.settle(second.id, billed(5));
    expect(await one.reserve(request(1))).toEqual({ state: "exhausted", spent: 100 });
    expect(await one.reserve(request(0))).toMatchObject({ state: "granted", amount: 0 });
  });

  test("a window tells when it frees money, and never for a call that it could not hold", async () => {
    const { spending } = await (await newWorld()).open();
    const [ledger, limit] = [spending.ledger("a"), { amount: 100, windowMs: HOUR + 0.5 }];
    await pay(ledger, 90, limit);
    const { freesAt } = await ledger.reserve(request(20, limit));
    expect(Math.round((freesAt - Date.now()) / HOUR)).toBe(1);
    expect(await ledger.reserve(request(101, limit))).toEqual({ state: "exhausted", spent: 90 });
    await until(async () => (await spending.spent("a", 20)) === 0, "the window moved on");
    expect(await spending.spent("A")).toBe(90);
  });

  test("the report and the timeline add up by agent, and a free call leaves no trace", async () => {
    const { spending, agents } = await (await newWorld()).open();
    const limit = { amount: 1e15 };
    const child = (await agents.acquire(profile("Child"))).ledger("Lead");
    await pay((await agents.acquire(profile("Lead"))).ledger("Lead"), 5e12, limit);
    await pay(child, 2, limit);
    await pay(child, 0, limit);
    await pay(spending.ledger("ask"), 7, limit);
    await child.settle((await child.reserve({ ...request(9, limit), purpose: "web" })).id, { state: "free" });
    const common = { account: "Lead", model: "m", purpose: "shell", unknownCalls: 0, unknownAmount: 0 };
    const twice = Object.fromEntries(Object.entries(USAGE).map(([name, count]) => [name, 2 * count]));
    expect(await spending.report("LEAD")).toEqual([
      { ...common, ...twice, agent: "Child", calls: 2, amount: 2 },
      { ...common, ...USAGE, agent: "Lead", calls: 1, amount: 5e12 },
    ]);
    expect(await spending.report("child")).toHaveLength(1);
    expect(await spending.report()).toHaveLength(3);
    expect(await spending.timeline({ since: 0, bucketMs: 1e12 })).toEqual([
      { agent: "ask", time: 1e12, amount: 7 },
      { agent: "Child", time: 1e12, amount: 2 },
      { agent: "Lead", time: 1e12, amount: 5e12 },
    ]);
    expect(await spending.timeline({ since: Date.now() + HOUR, bucketMs: HOUR })).toEqual([]);
  });

  test.each([
    ["an agent", profile("al")],
    ["a spender with no lease", null],
  ])("the death of %s ends the wait for its reservation", async (_, holder) => {
    const world = await newWorld();
    const ledger = (await world.open()).spending.ledger("team");
    const peer = world.peer("hold", holder, request(80));
    await until(() => peer.said.length, "holding");
    const wanted = request(50, undefined, 10);
    let answer = await ledger.reserve(wanted);
    expect(answer.state).toBe("contended");
    void peer.kill();
    for (; answer.state === "contended"; answer = await ledger.reserve(wanted)) await ledger.changed();
    expect(answer).toMatchObject({ state: "granted", amount: 20 });
  });

  test("processes that spend from one account, some killed, never pass its limit", async () => {
    const world = await newWorld();
    const { spending } = await world.open();
    const peers = "abcde".split("").map((name) => world.peer("spend", profile(name), request(20, { amount: 4000 }, 4)));
    for (const { child, said } of peers.slice(3))
      child.stdout.on("data", () => said.length > 9 && child.kill("SIGKILL"));
    expect((await Promise.all(peers.map(({ ended }) => ended))).slice(0, 3)).toEqual([0, 0, 0]);
    const reallySpent = peers.flatMap(({ said }) => said).reduce((sum, amount) => sum + amount);
    await until(async () => (await spending.spent("team")) >= Math.max(reallySpent, 3997), "all spend is counted");
    expect(await spending.spent("team")).toBeLessThanOrEqual(4000);
  });

  test("the gate never overspends, whatever the usage, failures and concurrency", async () => {
    const world = await newWorld();
    const stores = [await world.open(), await world.open()];
    const call = fc.record({
      store: fc.nat(1),
      outputTokens: fc.integer({ min: 1, max: 3000 }),
      usedPercent: fc.nat(100),
      ticks: fc.nat(5),
      outcome: fc.constantFrom("billed", "billed", "billed", "no usage", "refused", "broken", "evicted"),
    });
    let accounts = 0;
    const holds = async (amount, windowMs, calls) => {
      const account = `account${++accounts}`;
      let [reallySpent, heard] = [0, 0];
      const make = async ({ store, outputTokens, usedPercent, ticks, outcome }, index) => {
        const agent = profile(`${account}-${index}`);
        const ledger = (await stores[store].agents.acquire(agent)).ledger(account);
        const model = {
          name: "m",
          worstCost: (tokens) => tokens.inputTokens + 3 * tokens.outputTokens,
          cost: (usage) => usage.inputTokens + 3 * usage.outputTokens,
          async complete({ maxOutputTokens }) {
            for (let tick = 0; tick < ticks; tick++) await breathe();
            if (outcome === "refused") throw new ModelError("transient", "No.", { mayBeBilled: false });
            const usage = { ...USAGE, inputTokens: 1, outputTokens: Math.floor((maxOutputTokens * usedPercent) / 100) };
            reallySpent += model.cost(usage);
            if (outcome === "broken") throw new ModelError("transient", "Cut.", { mayBeBilled: true });
            if (outcome === "evicted") await stores[1 - store].agents.acquire(agent, { takeOver: true });
            return outcome === "no usage" ? {} : { usage };
          },
        };
        const gate = new Gate({ ledger, limit: () => ({ amount, windowMs }), onSpend: (cost) => (heard += cost) });
        const modelRequest = { system: "", messages: [], maxOutputTokens: outputTokens };
        await gate.complete({ model, purpose: "shell", request: modelRequest, retries: 0 }).catch((error) => {
          if (!(error instanceof SpendLimitError || error instanceof ModelError)) throw error;
        });
      };
      await Promise.all(calls.map(make));
      const counted = await stores[0].spending.spent(account);
      expect(reallySpent).toBeLessThanOrEqual(counted);
      expect(counted).toBeLessThanOrEqual(amount);
      if (calls.every(({ outcome }) => outcome !== "evicted")) expect(counted).toBe(heard);
      expect((await stores[1].spending.report(account)).reduce((sum, row) => sum + row.amount, 0)).toBe(counted);
    };
    const window = fc.constantFrom(undefined, HOUR);
    const calls = fc.array(call, { minLength: 2, maxLength: 12 });
    await fc.assert(fc.asyncProperty(fc.integer({ min: 500, max: 20_000 }), window, calls, holds), { numRuns: 40 });
  });
});
