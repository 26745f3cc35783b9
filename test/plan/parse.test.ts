import fc from "fast-check";
import { expect, test } from "vitest";
import { InvalidPlanError } from "../../src/plan/errors.js";
import { parseAction, parsePlan, parseReview } from "../../src/plan/parse.js";
import { plan, step, World } from "./support.js";

const STEP = { id: "a", text: "look", tool: "work", input: { value: "x" } };

test.each([
  ["bare", plan(STEP)],
  ["fenced, among prose", `Here {is} a plan:\r\n\`\`\`json\r\n${plan(STEP)}\r\n\`\`\`\r\n1. It looks.`],
  ["a bare list", JSON.stringify([STEP])],
  ["a fenced list", `\`\`\`\n${JSON.stringify([STEP])}\n\`\`\``],
  ["wrapped", `{"plan":${plan(STEP)}}`],
  ["with other names", plan({ ...STEP, input: undefined, arguments: STEP.input })],
  ["with nulls", JSON.stringify({ answer: null, steps: [{ ...STEP, after: null, independent: null }] })],
])("a plan is read when it is %s", (_form, text) => expect(parsePlan(text)).toEqual({ steps: [STEP] }));

test.each(["depends_on", "dependsOn", "dependencies", "needs"])("an order given as %s is kept", (key) =>
  expect(parsePlan(plan({ ...STEP, [key]: ["z"] }))).toEqual({ steps: [{ ...STEP, after: ["z"] }] }),
);

test("numbers serve as ids, and one id as a list", () => {
  expect(parsePlan(plan({ id: 2, text: "t", after: 1 }))).toEqual({ steps: [{ id: "2", text: "t", after: ["1"] }] });
});

test.each([
  "Plan:\n1. Look\n2. Add 3. Go\n<END_OF_PLAN>",
  "Step 1: Look\r\nStep 2: Add 3. Go",
  "**1)** Look\n\n**2)** Add 3. Go",
])("a numbered list is a plan: %j", (text) =>
  expect(parsePlan(text).steps.map((item) => item.text)).toEqual(["Look", "Add 3. Go"]),
);

test.each([
  ['{"answer":"1. One\\n2. Two","steps":[]}', "1. One\n2. Two"],
  ["Hello! It is 4.5 km.", "Hello! It is 4.5 km."],
])("%j is an answer", (text, answer) => expect(parsePlan(text)).toEqual({ answer }));

test.each([
  "",
  "{}",
  '{"plan":"x"}',
  "{steps: [1]}",
  `Sure: ${plan(STEP).slice(0, -2)}`,
  `Sure: {"tasks":[${JSON.stringify(STEP)}]}`,
  `Sure: ${JSON.stringify({ ...STEP, after: ["z"] })}`,
  "Sure: [{'tool': 'work'}]",
  plan({ id: "a" }),
  plan({ ...STEP, input: "x" }),
])("%j is neither", (text) => expect(() => parsePlan(text)).toThrow(InvalidPlanError));

test("reasoning before a plan is passed over, and its tags inside one are kept", async () => {
  const world = new World(
    `<think>${plan(step("no", "work", "no"))}</think>\n${plan(step("a", "work", "<think>x</think>"))}`,
  );
  await world.agent().run("goal");
  expect(world.calls).toEqual(["work:<think>x</think>"]);
});

test("any input survives prose around its plan", () => {
  const prose = fc.string().filter((text) => !text.includes('"'));
  fc.assert(
    fc.property(prose, fc.jsonValue(), prose, (before, value, after) => {
      const written = plan({ ...STEP, input: { value } });
      expect(parsePlan(before + written + after)).toEqual(JSON.parse(written));
    }),
  );
});

test("any text is read, or refused with a reason", () => {
  const unit = fc.constantFrom(
    "{",
    "}",
    "[",
    "]",
    '"',
    '"steps":',
    '"answer":',
    '"tool":',
    "null",
    "1",
    ". ",
    "\n",
    ",",
    "\\",
    "no",
  );
  fc.assert(
    fc.property(
      fc.string({ unit, maxLength: 12 }),
      fc.constantFrom(parsePlan, parseReview, parseAction),
      (text, parse) => {
        try {
          parse(text);
        } catch (error) {
          expect(error).toBeInstanceOf(InvalidPlanError);
        }
      },
    ),
    { numRuns: 2000 },
  );
});
