import * as z from "zod/mini";
import { UsageError } from "../base/errors.js";
import { isObject } from "../base/text.js";
import { isOpen } from "./graph.js";
import { type Memory, STEP_STATES, type StepRecord, type Turn } from "./types.js";

const VERSION = 1;
const TURNS_KEPT = 40;
const CONSENT = /^\s*(y|yes|yeah|yep|ok|okay|sure|approved?|go ahead)(,? please)?[\s.!]*$/i;
const CARRY_ON = /^\s*(continue|resume|retry|go on|carry on|try again)?[\s.!]*$/i;

const STEP = z.object({
  id: z.string(),
  text: z.string(),
  tool: z.optional(z.string()),
  input: z.optional(z.record(z.string(), z.unknown())),
  after: z.optional(z.array(z.string())),
  independent: z.optional(z.boolean()),
  state: z.enum(STEP_STATES),
  needs: z.array(z.string()),
  result: z.optional(z.string()),
  approved: z.optional(z.boolean()),
  due: z.optional(z.enum(["review", "repair"])),
});
const MEMORY = z.object({
  version: z.literal(VERSION),
  planComplete: z.boolean(),
  goal: z.string(),
  conversation: z.array(z.object({ role: z.enum(["user", "assistant"]), text: z.string() })),
  remarks: z.array(z.string()),
  steps: z.optional(z.array(STEP)),
  asking: z.optional(z.string()),
  reviewDue: z.optional(z.boolean()),
  spentDollars: z.number().check(z.gte(0)),
});

/** A validated copy. Undefined for empty memory. */
export function readMemory(given: unknown): Memory | undefined {
  if (given === undefined || given === null || (isObject(given) && Object.keys(given).length === 0)) return undefined;
  const refuse = (fault: string): never => {
    throw new UsageError(
      `This memory cannot be used: ${fault}. Pass it back as run() returned it, or {} to start anew.`,
    );
  };
  if (!isObject(given)) return refuse("it is not an object");
  if (given.version !== VERSION) refuse(`its version is ${JSON.stringify(given.version) ?? "missing"}, not ${VERSION}`);
  const { data, error } = MEMORY.safeParse(given);
  if (!data) return refuse(`${error.issues[0]?.path.join(".")} is missing or wrong`);
  const earlier = new Set<string>();
  for (const { id, needs } of data.steps ?? []) {
    if (earlier.has(id)) refuse(`two steps have the id "${id}"`);
    if (!needs.every((need) => earlier.has(need))) refuse(`step "${id}" needs one that is not before it`);
    earlier.add(id);
  }
  return data;
}

/** A step that was running when its memory was saved has no known ending. */
export function markInterrupted(steps: StepRecord[] = []): void {
  for (const step of steps) if (step.state === "running") step.state = "interrupted";
}

/** The memory with which a run begins: a new plan, or the old one with the prompt taken in. */
export function takePrompt(memory: Memory | undefined, prompt: string): Memory {
  if (!memory || memory.planComplete) {
    if (!prompt.trim()) throw new UsageError("The prompt is empty. Say what the goal is.");
    const conversation = memory?.conversation ?? [];
    return { version: VERSION, planComplete: false, goal: prompt, conversation, remarks: [], spentDollars: 0 };
  }
  const asked = memory.steps?.find((step) => step.id === memory.asking && isOpen(step));
  delete memory.asking;
  if (asked) {
    takeReply(asked, prompt);
  } else if (prompt !== memory.goal && !CARRY_ON.test(prompt) && !CONSENT.test(prompt)) {
    memory.remarks.push(prompt);
    if (memory.steps) memory.reviewDue = true;
  }
  markInterrupted(memory.steps);
  return memory;
}

function takeReply(step: StepRecord, reply: string): void {
  if (step.state === "needsResponse") {
    Object.assign(step, { state: "done", result: reply });
  } else if (CARRY_ON.test(reply)) {
    // This is neither consent nor refusal, so the question is put again.
  } else if (CONSENT.test(reply)) {
    if (step.state === "needsApproval") step.approved = true;
    step.state = "pending";
  } else {
    const what =
      step.state === "interrupted"
        ? "It was interrupted, and the user declined to run it again"
        : "The user declined it";
    Object.assign(step, { state: "failed", result: `${what}: ${reply}`, due: "repair" });
  }
}

/** Closes the plan, and keeps what was said for the next one. */
export function closePlan(memory: Memory, answer: string, questions: readonly StepRecord[]): void {
  const user = (text: string): Turn => ({ role: "user", text });
  const assistant = (text: string): Turn => ({ role: "assistant", text });
  memory.planComplete = true;
  memory.conversation = [
    ...memory.conversation,
    user(memory.goal),
    ...questions.flatMap(({ text, result = "" }) => [assistant(text), user(result)]),
    ...memory.remarks.map(user),
    assistant(answer),
  ].slice(-TURNS_KEPT);
}
