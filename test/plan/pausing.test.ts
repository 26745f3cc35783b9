import { setImmediate as tick } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { ModelError } from "../../src/model/types.js";
import { Reviewer } from "../../src/plan/reviewer.js";
import { latch, plan, states, step, viaJson, World } from "./support.js";

const KEEP = '{"keep":true}';
const isReview = ({ system }) => system.startsWith("Review");

describe("the three flags", () => {
  const SETS = [1, 2, 3, 4, 5, 6, 7].map((bits) => ({
    requiresApproval: Boolean(bits & 1),
    requiresResponse: Boolean(bits & 2),
    requiresReview: Boolean(bits & 4),
  }));

  test.each(SETS)("work beside a running step: %j", async (flags) => {
    const steps = plan(
      step("slow", "slow", "s"),
      step("f", "flagged", "QUESTION"),
      step("last", "work", "{{f}}+{{slow}}"),
    );
    const world = new World(steps, ...(flags.requiresReview ? ["Yes."] : []));
    const slow = async () => (await tick(), await tick(), "SLOW");
    const make = () => world.agent([world.tool("slow", slow), world.tool("flagged", undefined, flags)]);
    let result = await make().run("goal");
    if (flags.requiresApproval) {
      expect(result).toMatchObject({
        status: "needsApproval",
        message: expect.stringContaining('{"value":"QUESTION"}'),
      });
      expect(states(result)).toEqual({ slow: "done", f: "needsApproval", last: "pending" });
      result = await make().run("Yes!", viaJson(result.memory));
    }
    if (flags.requiresResponse) {
      expect(result).toMatchObject({ status: "needsResponse", message: "QUESTION", memory: { planComplete: false } });
      result = await make().run("REPLY", viaJson(result.memory));
    }
    const value = flags.requiresResponse ? "REPLY" : "QUESTION";
    expect(result.status).toBe("completed");
    expect(world.calls).toEqual(["slow:s", "flagged:QUESTION", `work:${value}+SLOW`]);
    const reviews = world.requests.filter(isReview);
    expect(reviews).toHaveLength(Number(flags.requiresReview));
    for (const { text } of reviews) expect(text).toMatch(new RegExp(`SLOW[^]*\\n${value}\\n\\[last, not yet run`));
  });

  test("two questions at once are asked one by one, and remembered afterwards", async () => {
    const world = new World(plan(step("a", "ask", "A?"), step("b", "ask", "B?"), step("c", "work", "{{a}}{{b}}")));
    const agent = world.agent([world.tool("ask", undefined, { requiresResponse: true })]);
    const first = await agent.run("goal");
    const second = await agent.run("1", first.memory);
    const third = await agent.run("2", second.memory);
    expect([first.message, second.message, world.calls.at(-1)]).toEqual(["A?", "B?", "work:12"]);
    expect(third.memory.conversation.map((turn) => turn.text)).toEqual(["goal", "do a", "1", "do b", "2", "SUMMARY"]);
    expect(states(first).a).toBe("needsResponse");
  });

  test.each(["no", "yes, but only half", "not ok", "👎"])("%j is no approval", async (reply) => {
    const world = new World(plan(step("a", "work", "5"), step("b", "pay", "{{a}}")), '{"answer":"Not paid"}');
    const agent = world.agent([world.tool("pay", undefined, { requiresApproval: true })]);
    const asked = await agent.run("goal");
    expect(asked.message).toContain('pay {"value":"5"}');
    expect((await agent.run("", asked.memory)).status).toBe("needsApproval");
    expect((await agent.run(reply, asked.memory)).message).toBe("Not paid");
    expect(world.calls).toEqual(["work:5"]);
    expect(world.requests[1].text).toContain(`declined it: ${reply}`);
  });

  test("an approval does not pass to a repaired step", async () => {
    const world = new World(plan(step("a", "pay", "1")), plan(step("a", "pay", "1000")));
    const agent = world.agent([world.tool("pay", () => Promise.reject(new Error("no")), { requiresApproval: true })]);
    const again = await agent.run("yes", (await agent.run("goal")).memory);
    expect([again.status, world.calls]).toEqual(["needsApproval", ["pay:1"]]);
  });

  const reviewed = (world, options?) =>
    world.agent([world.tool("look", undefined, { requiresReview: true })], options).run("goal");
  const LOOK = plan(step("a", "look", "seen"), step("b", "work", "old", { after: ["a"] }));

  test.each([
    "Yes.",
    "YES",
    KEEP,
    "Yes:\n1. do b",
    "The plan looks fine.",
    "No changes needed.",
    '{"answer":"Yes."}',
    "The plan is fine, because:\n1. a worked",
  ])("a review of %j keeps every step", async (reply) => {
    expect(states(await reviewed(new World(LOOK, reply)))).toEqual({ a: "done", b: "done" });
  });

  test("a review can rewrite the rest, and is asked again if it only says no", async () => {
    const world = new World(LOOK, "No.", plan(step("c", "work", "new {{a}}")));
    expect(states(await reviewed(world))).toEqual({ a: "done", b: "dropped", c: "done" });
    expect(world.calls).toEqual(["look:seen", "work:new seen"]);
  });

  test("a reviewer can be replaced", async () => {
    const reviewer = new (class extends Reviewer {
      review = async () => ({ answer: "ENOUGH" });
    })();
    const result = await reviewed(new World(LOOK), { reviewer });
    expect([result.message, states(result).b]).toEqual(["ENOUGH", "dropped"]);
  });

  test("reviews that never end meet the step limit", async () => {
    const world = new World(...Array.from({ length: 20 }, (_, n) => plan(step(`s${n}`, "look", `${n}`))));
    expect([(await reviewed(world, { stepMax: 5 })).status, world.calls.length]).toEqual(["stepLimit", 5]);
  });
});

describe("resuming", () => {
  const CHAIN = plan(step("a", "work", "a"), step("b", "held", "{{a}}"), step("c", "work", "{{b}}c"));

  test("after a spent budget, which counts over all runs of the plan", async () => {
    const world = new World(plan(step("a", "work", "a")));
    const first = await world.agent([], { spendLimitDollars: 0.015 }).run("goal");
    const second = await world.agent([], { spendLimitDollars: 0.015 }).run("", viaJson(first.memory));
    const third = await world.agent([], { spendLimitDollars: 0.02 }).run("continue", viaJson(second.memory));
    expect([first, second, third].map(({ status }) => status)).toEqual(["spendLimit", "spendLimit", "completed"]);
    expect([world.calls.length, world.requests.length, third.memory.spentDollars]).toEqual([1, 2, 0.02]);
  });

  test("after cancellation, with what a tool still finished", async () => {
    const world = new World(CHAIN);
    const stop = new AbortController();
    const agent = world.agent([world.tool("held", () => (stop.abort(), "b"))]);
    const cancelled = await agent.run("goal", {}, { signal: stop.signal });
    expect([cancelled.status, states(cancelled)]).toEqual(["cancelled", { a: "done", b: "done", c: "pending" }]);
    await agent.run("goal", cancelled.memory);
    expect(world.calls).toEqual(["work:a", "held:a", "work:bc"]);
  });

  test("a tool that ignores cancellation is left behind as interrupted", async () => {
    const world = new World(CHAIN);
    const stop = new AbortController();
    const agent = world.agent([world.tool("held", () => (stop.abort(), latch().opened))]);
    expect(states(await agent.run("goal", {}, { signal: stop.signal })).b).toBe("interrupted");
  });

  test("from any checkpoint, no finished step runs again and an interrupted one is asked about", async () => {
    const checkpoints = [];
    const first = new World(CHAIN);
    await first.agent([first.tool("held")], { onCheckpoint: (memory) => checkpoints.push(memory) }).run("goal");
    expect(checkpoints).toHaveLength(8);
    for (const memory of checkpoints.slice(0, -1)) {
      const world = new World();
      const agent = world.agent([world.tool("held")]);
      let result = await agent.run("yes", viaJson(memory));
      if (memory.steps.some(({ state }) => state === "running")) {
        expect([result.message, world.calls]).toEqual([expect.stringContaining("was interrupted"), []]);
        result = await agent.run("yes", result.memory);
      }
      const done = memory.steps.filter(({ state }) => state === "done").length;
      expect([result.status, world.calls]).toEqual(["completed", first.calls.slice(done)]);
    }
  });

  test("a step does not start if its checkpoint cannot be saved", async () => {
    const world = new World(plan(step("a", "work", "a")));
    const onCheckpoint = ({ steps }) => steps[0].state === "running" && Promise.reject(new Error("DISK-FULL"));
    const result = await world.agent([], { onCheckpoint }).run("goal");
    expect([result.status, result.message, states(result), world.calls]).toEqual([
      "failed",
      "DISK-FULL",
      { a: "pending" },
      [],
    ]);
  });

  test("new words on resuming go to the reviewer before any step runs", async () => {
    const world = new World(CHAIN, '{"answer":"Stopped"}');
    const stop = new AbortController();
    const agent = world.agent([world.tool("held", () => stop.abort())]);
    const { memory } = await agent.run("goal", {}, { signal: stop.signal });
    expect(states(await agent.run("Leave out the last one", memory)).c).toBe("dropped");
    expect(world.requests[1].text).toContain("Leave out the last one");
  });

  test.each([
    [() => "text", /not an object/],
    [(memory) => ({ ...memory, version: 2 }), /version is 2, not 1/],
    [(memory) => ({ ...memory, spentDollars: -1 }), /spentDollars is missing or wrong/],
    [(memory) => ({ ...memory, steps: [{ ...memory.steps[0], state: "odd" }] }), /steps.0.state/],
    [(memory) => ({ ...memory, steps: memory.steps.toReversed() }), /needs one that is not before it/],
  ])("damaged memory is refused: %#", async (damage, message) => {
    const world = new World(CHAIN);
    const agent = world.agent([world.tool("held")]);
    await expect(agent.run("more", damage((await agent.run("goal")).memory))).rejects.toThrow(message);
  });
});

describe("a failing model", () => {
  const failure = (kind, details = {}) => new ModelError("MODEL-FAULT", kind, { mayBeBilled: false, ...details });
  const failing = (kind, details?) => () => Promise.reject(failure(kind, details));
  const ONE = plan(step("a", "work", "a"));

  test("leaves memory with the finished work", async () => {
    const world = new World(ONE, failing("account"));
    const failed = await world.agent().run("goal");
    expect([failed.status, failed.message]).toEqual(["failed", "MODEL-FAULT"]);
    expect([(await world.agent().run("", failed.memory)).message, world.calls.length]).toEqual(["SUMMARY", 1]);
  });

  test("gives way to the fallback", async () => {
    const down = new World(failing("transient", { retryAfterMs: 1e9 }));
    expect((await down.agent([], { fallbackModel: new World("SPARE").model }).run("goal")).message).toBe("SPARE");
  });

  test("is shown shorter results when its window overflows", async () => {
    const narrow = ({ text }) => (text.length > 10_000 ? Promise.reject(failure("overflow")) : "FITS");
    const world = new World(plan(step("a", "big", "")), ...Array(6).fill(narrow));
    expect((await world.agent([world.tool("big", () => "word ".repeat(50_000))]).run("goal")).message).toBe("FITS");
  });

  test("is asked for structured output on a second try, and without it if that is refused", async () => {
    const world = new World('{"steps":[{', failing("rejected"), ONE);
    expect((await world.agent().run("goal")).status).toBe("completed");
    expect(world.requests.map(({ jsonSchema }) => Boolean(jsonSchema))).toEqual([false, true, false, false]);
  });
});
