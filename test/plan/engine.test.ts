import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { Gate } from "../../src/agent/gate.js";
import { Agent } from "../../src/plan/agent.js";
import { Executor } from "../../src/plan/executor.js";
import { parsePlan } from "../../src/plan/parse.js";
import { Planner } from "../../src/plan/planner.js";
import { PromptTemplate } from "../../src/plan/prompt-template.js";
import { StructuredTool } from "../../src/plan/tool.js";
import { MemoryLedger } from "../../src/store/memory-ledger.js";
import { latch, plan, states, step, World } from "./support.js";

describe("running a plan", () => {
  test("known inputs take two model calls, and results are inserted as they are", async () => {
    const world = new World(plan(step("b", "work", "<{{a}}> {{!a}}"), step("a", "work", "$& {{!b}}")));
    const result = await world.agent().run(new PromptTemplate("GOAL {x}", { x: "$& {y}", y: "no" }), {});
    expect(world.calls).toEqual(["work:$& {{b}}", "work:<$& {{b}}> {{a}}"]);
    expect(result).toMatchObject({ status: "completed", message: "SUMMARY", memory: { planComplete: true } });
    expect(world.requests).toHaveLength(2);
    expect(world.requests[1].text).toContain("GOAL $& {y}");
  });

  test("small talk takes one call, and the next plan remembers it", async () => {
    const world = new World('{"answer":"Hello, Ada"}', "Ada");
    const agent = world.agent();
    const first = await agent.run("I am Ada");
    expect([first.message, world.requests.length]).toEqual(["Hello, Ada", 1]);
    await agent.run("Who am I?", first.memory);
    expect(world.requests[1].text).toMatch(/user: I am Ada\nassistant: Hello, Ada\n\nGoal: Who am I\?/);
  });

  test("no more than parallelMax steps run at once", async () => {
    const world = new World(plan(..."abcdefg".split("").map((id) => step(id, "slow", id))));
    let [running, most] = [0, 0];
    const slow = world.tool("slow", async () => {
      most = Math.max(most, ++running);
      await tick();
      running--;
    });
    await world.agent([slow], { parallelMax: 3 }).run("goal");
    expect([most, world.calls.length]).toEqual([3, 7]);
  });

  test("a step starts when its own needs are met, not when a whole wave ends", async () => {
    const world = new World(plan(step("slow", "slow", ""), step("a", "work", "a"), step("b", "free", "{{a}}")));
    const { open, opened } = latch();
    const result = await world.agent([world.tool("slow", () => opened), world.tool("free", open)]).run("goal");
    expect(result.status).toBe("completed");
  });

  test("steps of a sequential tool overlap only where they are independent", async () => {
    const free = { independent: true };
    const world = new World(
      plan(step("a", "s", "a"), step("b", "s", "b", free), step("c", "s", "c", free), step("d", "s", "d")),
    );
    const log = [];
    const tool = world.tool("s", async (id) => (log.push(`+${id}`), await tick(), log.push(`-${id}`)), {
      sequential: true,
    });
    await world.agent([tool]).run("goal");
    expect(log.join(" ")).toBe("+a -a +b +c -b -c +d -d");
  });

  test("only a step with no input asks the model, which sees the goal and the results", async () => {
    const world = new World(
      plan(step("a", "work", "FOUND"), { id: "b", text: "judge", tool: "work" }),
      '{"tool":"work","input":{"value":"chosen"}}',
    );
    await world.agent().run("GOAL-TEXT");
    expect(world.calls).toEqual(["work:FOUND", "work:chosen"]);
    expect(world.requests).toHaveLength(3);
    expect(world.requests[1].text).toMatch(/GOAL-TEXT[^]*FOUND[^]*Do step b now/);
  });

  test("a numbered list runs in order, with a tool or without", async () => {
    const world = new World(
      "Plan:\n1. Look\n2. Think\n<END_OF_PLAN>",
      '{"tool":"work","input":{"value":"x"}}',
      '{"answer":"THOUGHT"}',
    );
    const result = await world.agent().run("goal");
    expect(result.memory.steps.map((record) => record.result)).toEqual(["x", "THOUGHT"]);
  });

  test("returnDirect makes no summary call and drops no step", async () => {
    const world = new World(plan(step("a", "say", "DIRECT"), step("b", "work", "b", { after: ["a"] })));
    const streamed = [];
    const result = await world
      .agent([world.tool("say", undefined, { returnDirect: true })])
      .run("goal", {}, { onText: (text) => streamed.push(text) });
    expect([result.message, streamed, world.requests.length, world.calls.length]).toEqual(["DIRECT", ["DIRECT"], 1, 2]);
  });

  test.each([
    ["classic", z.object({ count: z.number().describe("HOW-MANY"), label: z.string(), tags: z.array(z.string()) })],
    [
      "mini",
      mini.object({
        count: mini.number().check(mini.describe("HOW-MANY")),
        label: mini.string(),
        tags: mini.array(mini.string()),
      }),
    ],
  ])("with a %s schema, a result is read as JSON only where no string fits", async (_kind, schema) => {
    const input = { count: "{{n}}", label: "{{n}}", tags: "{{list}}" };
    const world = new World(
      plan(step("n", "work", "42"), step("list", "work", '["x"]'), { id: "t", text: "t", tool: "typed", input }),
    );
    const typed = new StructuredTool({ name: "typed", description: "", schema, func: (given) => given });
    const { memory } = await world.agent([typed]).run("goal");
    expect(JSON.parse(memory.steps[2].result)).toEqual({ count: 42, label: "42", tags: ["x"] });
    expect(world.requests[0].system).toContain("HOW-MANY");
  });

  test("long results are cut in prompts, at the middle, but reach other steps whole", async () => {
    const long = `HEAD ${"word ".repeat(200_000)}TAIL`;
    const world = new World(plan(step("a", "big", ""), step("b", "size", "{{a}}")));
    await world
      .agent([world.tool("big", () => long), world.tool("size", (text) => text.length)], { resultTokenMax: 500 })
      .run("goal");
    expect(world.requests[1].text).toMatch(new RegExp(`HEAD[^]*characters left out[^]*TAIL[^]*${long.length}`));
    expect(world.requests[1].text.length).toBeLessThan(3000);
  });

  test("a hundred runs on one agent stay apart", async () => {
    const reply = async ({ text, system }) => {
      await tick();
      const goal = /Goal: (\S+)/.exec(text)[1];
      return system.startsWith("Plan")
        ? plan(step("a", "work", goal), step("b", "work", "{{a}}!"))
        : text.match(/run-\d+/g).join();
    };
    const agent = new World(...Array(200).fill(reply)).agent();
    const results = await Promise.all(Array.from({ length: 100 }, (_, n) => agent.run(`run-${n}`)));
    for (const [n, { message, memory }] of results.entries()) {
      expect(new Set(message.split(","))).toEqual(new Set([`run-${n}`]));
      expect([memory.steps[1].result, memory.spentDollars]).toEqual([`run-${n}!`, 0.02]);
    }
  });

  test("callbacks are awaited in order, a chain's before the agent's", async () => {
    const world = new World(plan(step("a", "work", "a")));
    const log = [];
    const slow = async ({ type }) => (await tick(), log.push(`chain ${type}`));
    const options = { planner: new Planner({ callbacks: [slow] }), executor: new Executor({ callbacks: [slow] }) };
    await world
      .agent([], { ...options, callbacks: [({ type }) => log.push(`${type} ${world.calls.length}`)] })
      .run("goal");
    expect(log).toEqual(["chain plan", "plan 0", "chain stepStart", "stepStart 0", "chain stepResult", "stepResult 1"]);
  });

  test("a secret among the variables never reaches the model", async () => {
    const world = new World(plan(step("a", "leak", "")));
    const variables = { SOME_TOKEN: "tok-0123456789abcdef" };
    await world.agent([world.tool("leak", () => variables.SOME_TOKEN)], { variables }).run("goal");
    expect(world.requests[1].text).toContain("[secret]");
  });
});

describe("repairs", () => {
  test("keep finished work, and record what they leave out", async () => {
    const first = [step("a", "work", "one"), step("b", "work", "bad", { after: ["a"] }), step("c", "work", "{{b}}")];
    const world = new World(plan(...first), plan(first[0], step("b", "work", "{{a}} again")));
    const result = await world.agent().run("goal");
    expect(world.calls).toEqual(["work:one", "work:bad", "work:one again"]);
    expect(states(result)).toEqual({ a: "done", "b-1": "failed", c: "dropped", b: "done" });
    expect(world.requests[1].text).toMatch(/TOOL-FAULT[^]*\[c, not yet run\]/);
    expect(world.requests[2].text).toContain("[c, dropped]");
  });

  test.each([
    ["an unknown tool", plan(step("ok", "work", "x"), step("a", "nope", "x")), /no tool "nope"/],
    ["bad input", plan(step("a", "work", 5)), /Bad input for work: value/],
    ["a cycle", plan(step("a", "work", "{{b}}"), step("b", "work", "x", { after: ["a"] })), /cycle a → b → a/],
    ["an unknown reference", plan(step("a", "work", "{{z}}")), /\{\{z\}\} is neither/],
    ["an unknown order", plan(step("a", "work", "x", { after: ["z"] })), /after "z"/],
    ["a part of a result", plan(step("a", "work", "x"), step("b", "work", "{{a.price}}")), /only a whole result/],
    ["a repeated id", plan(step("a", "work", "x"), step("a", "work", "y")), /Another step has this id/],
    ["broken JSON", '{"steps":[{"id":"a",}]}', /not valid JSON/],
    ["a cut reply", { text: "1. Begin", stop: "length" }, /cut off/],
  ])("mend %s before any step runs", async (_fault, reply, told) => {
    const world = new World(reply, plan(step("a", "work", "good")));
    expect((await world.agent().run("goal")).status).toBe("completed");
    expect(world.calls).toEqual(["work:good"]);
    expect(world.requests[1].text).toMatch(told);
  });

  test("are bounded, and the memory still resumes", async () => {
    const bad = plan(step("a", "work", "bad"));
    const world = new World(bad, bad, bad, plan(step("a", "work", "good")));
    const agent = world.agent([], { repairMax: 2 });
    const stuck = await agent.run("goal");
    expect([stuck.status, stuck.error.exitCode, world.requests.length]).toEqual(["failed", 5, 3]);
    expect(stuck.message).toMatch(/2 repairs.*TOOL-FAULT/);
    expect((await agent.run("", stuck.memory)).status).toBe("completed");
  });

  test("that give up are no success", async () => {
    const result = await new World(plan(step("a", "work", "bad")), '{"answer":"NO-WAY"}').agent().run("goal");
    expect(result).toMatchObject({ status: "failed", message: "NO-WAY", memory: { planComplete: false } });
  });

  test("can be left to a caller with its own gate and rounds", async () => {
    class Rounds extends Executor {
      async conclude(context) {
        return parsePlan(
          (await context.complete({ purpose: "ask", system: "OWN", text: context.describe() })).message.text,
        );
      }
    }
    const first = plan(
      step("a", "nope", ""),
      step("b", "work", "bad"),
      step("c", "work", "{{b}}"),
      step("d", "work", "d"),
    );
    const world = new World(first, plan(step("a", "work", "more")), "ANSWER");
    const ledger = new MemoryLedger();
    const gate = new Gate({ ledger, limit: () => ({ amount: 1e9 }) });
    const result = await world.agent([], { gate, onFailure: "report", executor: new Rounds() }).run("goal");
    expect([result.message, ledger.spent, result.memory.spentDollars]).toEqual(["ANSWER", 3e7, 0.03]);
    expect(world.requests[1].text).toMatch(
      /no tool "nope"[^]*TOOL-FAULT[^]*Not run, since step b failed[^]*\[d, done\]/,
    );
    expect(world.calls).toEqual(["work:bad", "work:d", "work:more"]);
  });
});

test.each([
  [() => new Agent({ parallelMax: 0 }), /parallelMax must be a whole number of at least 1/],
  [() => new Agent({ spendLimitDollars: Number.NaN }), /spendLimitDollars must be a number/],
  [() => new World().agent([new World().tool("work")]), /Two tools are named "work"/],
  [() => new StructuredTool({ name: "t", description: "", schema: {}, func() {} }), /must be from zod 3.24/],
])("wrong settings are refused: %#", (make, message) => expect(make).toThrow(message));

test("in any graph, every step runs once and after all that it needs", async () => {
  const graph = fc.array(
    fc.record({ needs: fc.array(fc.nat()), tool: fc.constantFrom("free", "queued"), independent: fc.boolean() }),
    { maxLength: 12 },
  );
  await fc.assert(
    fc.asyncProperty(graph, fc.scheduler(), fc.integer({ min: 1, max: 4 }), async (nodes, timing, parallelMax) => {
      const steps = nodes.map(({ needs, tool, independent }, n) =>
        step(`s${n}`, tool, `s${n}`, { independent, after: n ? needs.map((k) => `s${k % n}`) : [] }),
      );
      const world = new World(plan(...steps));
      const ended = [];
      const func = async (id) => {
        const own = steps.find((other) => other.id === id);
        const queuedBefore = steps
          .slice(0, steps.indexOf(own))
          .filter(
            (other) => own.tool === "queued" && other.tool === "queued" && !(own.independent && other.independent),
          );
        expect(ended).toEqual(expect.arrayContaining([...own.after, ...queuedBefore.map((other) => other.id)]));
        await timing.schedule(Promise.resolve());
        ended.push(id);
      };
      const agent = world.agent([world.tool("free", func), world.tool("queued", func, { sequential: true })], {
        parallelMax,
        repairMax: 0,
      });
      const { message } = await timing.waitFor(agent.run("goal"));
      expect([message, ended.length]).toEqual(["SUMMARY", steps.length]);
    }),
  );
});
