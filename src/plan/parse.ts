import * as z from "zod/mini";
import { isObject, parseJson } from "../base/text.js";
import { InvalidPlanError } from "./errors.js";
import { objectsIn } from "./objects-in-text.js";
import type { Action, Plan, Step } from "./types.js";

const ID = z.pipe(z.union([z.string(), z.number()]), z.transform(String));
/** As models write it: with nulls for what is absent, and numbers for ids. */
const WRITTEN_STEP = z.object({
  id: z.nullish(ID),
  text: z.nullish(z.string()),
  tool: z.nullish(z.string()),
  input: z.nullish(z.record(z.string(), z.unknown())),
  after: z.nullish(z.union([z.array(ID), ID])),
  independent: z.nullish(z.boolean()),
});
const FIELD_KINDS: Record<string, string> = {
  input: "an object",
  after: "a list of ids",
  independent: "true or false",
};
/** Other names that models give a step's keys. An order that went unread would run steps too early. */
const SYNONYMS = {
  after: /^(depends?(_?on)?|dependencies|deps|needs|requires)$/i,
  input: /^(args|arguments|params|parameters|inputs|(tool|action)_?input)$/i,
};
const LIST_ITEM = /^ {0,1}(?:\*\*)?(?:step )?\d+[.):](?:\*\*)?[ \t]+/gim;

const APPROVAL =
  /^\W*(yes|keep|ok)\b|\bno changes?\b|\b(plan|steps) (still )?(is|are|looks?|seems?) (still )?(fine|good|ok|valid|correct)\b/i;

const STRING = { type: "string" };
const STEP_SCHEMA = {
  type: "object",
  properties: {
    id: STRING,
    text: STRING,
    tool: STRING,
    input: { type: "object", additionalProperties: true },
    after: { type: "array", items: STRING },
    independent: { type: "boolean" },
  },
  required: ["id", "text"],
};
export const PLAN_SCHEMA = {
  type: "object",
  properties: { steps: { type: "array", items: STEP_SCHEMA }, answer: STRING },
};

function underName(name: keyof typeof SYNONYMS, written: Record<string, unknown>): unknown {
  return written[name] ?? Object.entries(written).find(([key]) => SYNONYMS[name].test(key))?.[1];
}

function withUsualKeys(written: unknown): unknown {
  if (!isObject(written)) return typeof written === "string" ? { text: written } : written;
  return { ...written, after: underName("after", written), input: underName("input", written) };
}

function readStep(written: unknown, index: number): Step {
  const { data, error } = WRITTEN_STEP.safeParse(withUsualKeys(written));
  if (!data) {
    const field = error.issues[0]?.path[0]?.toString();
    const fault = field ? `"${field}" must be ${FIELD_KINDS[field] ?? "a string"}` : "it must be an object";
    throw new InvalidPlanError(`Step ${index + 1}: ${fault}.`);
  }
  const { id, tool, input, after, independent } = data;
  const text = data.text || tool;
  if (!text) throw new InvalidPlanError(`Step ${index + 1} has neither "text" nor "tool".`);
  if (input && !tool) throw new InvalidPlanError(`Step ${index + 1} has "input" but no "tool".`);
  return {
    id: id ?? `${index + 1}`,
    text,
    ...(tool && { tool }),
    ...(input && { input }),
    ...(after && { after: [after].flat() }),
    ...(independent && { independent }),
  };
}

/** Checks the shape of a plan, whoever wrote it. */
export function readPlan(written: unknown): Plan {
  const { steps, answer } = isObject(written) ? written : { steps: written, answer: undefined };
  if (Array.isArray(steps) && (steps.length || !answer)) return { steps: steps.map(readStep) };
  if (typeof answer === "string" || typeof answer === "number") return { answer: `${answer}` };
  throw new InvalidPlanError('A plan is {"steps":[…]} or {"answer":"…"}.');
}

function planIn(text: string): Plan | undefined {
  const objects = objectsIn(text);
  const written = objects
    .map((object) => (isObject(object.plan) ? object.plan : object))
    .findLast((object) => "steps" in object || "answer" in object);
  if (written) return readPlan(written);
  const list = parseJson(text.slice(text.indexOf("["), text.lastIndexOf("]") + 1));
  if (objects.some((object) => "tool" in object) && Array.isArray(list) && list.some(isObject)) return readPlan(list);
  // Taken for an answer, it would report success with nothing done.
  if (/["']?\b(steps|answer|tool)["']?\s*:\s*["'[]/.test(text) && text.includes("{")) {
    throw new InvalidPlanError('The reply is not valid JSON of the form {"steps":[…]} or {"answer":"…"}.');
  }
  const items = text.replace("<END_OF_PLAN>", "").split(LIST_ITEM).slice(1);
  return items.length ? readPlan(items.map((item) => item.trim())) : undefined;
}

/** JSON, fenced or not, or a numbered list. Any other prose is an answer. */
export function parsePlan(text: string): Plan {
  const plan = planIn(text);
  if (!plan && (!text.trim() || /^\s*(```\w*\s*)?[{[]/.test(text))) return readPlan(undefined);
  return plan ?? { answer: text };
}

/** Undefined keeps the plan. Only a reply that holds another plan can take steps away. */
export function parseReview(text: string): Plan | undefined {
  const objects = objectsIn(text);
  if (objects.some((object) => object.keep === true)) return undefined;
  // A numbered list after such words gives reasons, not steps.
  if (approves(text) && !/"(steps|answer|tool|keep)"/.test(text)) return undefined;
  const plan = planIn(text);
  if (!plan && (/^\W*no\b/i.test(text) || objects.some((object) => object.keep === false))) {
    throw new InvalidPlanError("The reply gives no new steps.");
  }
  return plan && "answer" in plan && approves(plan.answer) ? undefined : plan;
}

function approves(text: string): boolean {
  const opening = text.trim().split("\n", 1)[0] ?? "";
  return APPROVAL.test(opening) && !/\b(but|however|instead|except)\b/i.test(opening);
}

export function parseAction(text: string): Action {
  const written = objectsIn(text).findLast((object) => "tool" in object || "action" in object || "answer" in object);
  const tool = written?.tool ?? written?.action;
  const input = underName("input", written ?? {}) ?? {};
  if (typeof tool === "string" && isObject(input)) return { tool, input };
  if (typeof written?.answer === "string") return { answer: written.answer };
  throw new InvalidPlanError('The reply must be {"tool":"…","input":{…}}.');
}
