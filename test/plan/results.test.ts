import { expect, test } from "vitest";
import { InvalidPlanError } from "../../src/plan/errors.js";
import { parseReview } from "../../src/plan/parse.js";
import { plan, step, World } from "./support.js";

test.each([
  ["a result that is no JSON is no failure", () => ({ id: 7n }), { state: "done", result: "{ id: 7n }" }],
  ["a thrown object is shown", () => Promise.reject({ code: 5 }), { state: "failed", result: '{"code":5}' }],
])("%s", async (_claim, func, expected) => {
  const world = new World(plan(step("a", "odd", "x")));
  const { memory } = await world.agent([world.tool("odd", func)]).run("goal");
  expect(memory.steps).toMatchObject([expected]);
});

test("the user's reply to a returnDirect question is not handed back as the answer", async () => {
  const world = new World(plan(step("q", "ask", "Which?")));
  const agent = world.agent([world.tool("ask", undefined, { requiresResponse: true, returnDirect: true })]);
  const asked = await agent.run("goal");
  expect([asked.message, (await agent.run("Oslo", asked.memory)).message]).toEqual(["Which?", "SUMMARY"]);
});

test("reasoning is left out of the streamed answer", async () => {
  const streamed = ({ onText }) => {
    for (const delta of ["<th", "ink>It is", "</think>\n", "It ", "is"]) onText(delta);
    return " so.";
  };
  const deltas = [];
  await new World(plan(step("a", "work", "x")), streamed).agent().run("goal", {}, { onText: (d) => deltas.push(d) });
  expect(deltas).toEqual(["It ", "is", " so."]);
});

test("a review that objects does not keep the plan", () => {
  expect(() => parseReview('{"keep":false}')).toThrow(InvalidPlanError);
  expect(parseReview("Yes, but do this first:\n1. Look")).toEqual({ steps: [{ id: "1", text: "Look" }] });
});

test("no part of a secret is left where a long result is cut", async () => {
  const secret = "Zq1-Zq2-Zq3-Zq4-Zq5-Zq6";
  const world = new World(plan(step("a", "dump", "x")));
  const dump = world.tool("dump", () => secret.repeat(500));
  await world.agent([dump], { variables: { API_KEY: secret }, resultTokenMax: 500 }).run("goal");
  expect(world.requests[1].text).toContain("characters left out");
  expect(world.requests[1].text).not.toContain("Zq");
});
