// What the model is shown of tools and of a run.
import { estimateTokens, takeTokens } from "../base/tokens.js";
import type { StructuredTool } from "./tool.js";
import type { Memory, StepRecord } from "./types.js";

const INPUT_TOKEN_MAX = 200;
const CONVERSATION_SHARE = 1 / 4;

export async function describeTools(tools: readonly StructuredTool[]): Promise<string> {
  const lines = tools.map(async (tool) => {
    const { type: _object, ...schema } = await tool.jsonSchema();
    return `- ${tool.name}: ${tool.description} Input: ${JSON.stringify(schema)}`;
  });
  return (await Promise.all(lines)).join("\n");
}

/** Keeps both ends, since a log's error is at its end. */
function cut(text: string, tokenMax: number, tokens: number = estimateTokens(text)): string {
  if (tokens <= tokenMax) return text;
  const head = takeTokens(text, tokenMax / 2);
  const ending = text.slice(Math.max(head.length, text.length - tokenMax * 5));
  const tail = ending.slice(ending.length - takeTokens(ending.split("").reverse().join(""), tokenMax / 2).length);
  return `${head}\n[${text.length - head.length - tail.length} characters left out]\n${tail.toWellFormed()}`;
}

/** Short texts stay whole, and the long ones share what is left equally. */
function fit(texts: string[], tokenMax: number): string[] {
  const sizes = texts.map(estimateTokens);
  let left = tokenMax;
  let share = Infinity;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    share = left / (sizes.length - index);
    if (size > share) break;
    left -= size;
  }
  return texts.map((text, index) => cut(text, Math.floor(share), sizes[index]));
}

function heading({ id, text, tool, input, after, state }: StepRecord): string {
  // A step that may have to be written again is shown whole.
  const json = input ? JSON.stringify(input) : "";
  const call = [tool, state === "done" ? cut(json, INPUT_TOKEN_MAX) : json].filter(Boolean).join(" ");
  const order = state !== "done" && after?.length ? ` after ${after.join(", ")}` : "";
  const shown = state === "pending" || state === "needsApproval" ? "not yet run" : state;
  return `[${id}, ${shown}] ${text}${call && ` (${call})`}${order}`;
}

export function describeRun({ conversation, goal, remarks, steps = [] }: Memory, tokenMax: number): string {
  const turns = fit(
    conversation.map(({ role, text }) => `${role}: ${text}`),
    tokenMax * CONVERSATION_SHARE,
  );
  const results = fit(
    steps.map((step) => step.result ?? ""),
    tokenMax,
  );
  const lines = steps.map((step, index) => [heading(step), results[index]].filter(Boolean).join("\n"));
  return [
    turns.length ? `Earlier conversation:\n${turns.join("\n")}` : "",
    `Goal: ${goal}`,
    lines.length ? `Steps:\n${lines.join("\n")}` : "",
    ...remarks.map((remark) => `The user has since said: ${remark}`),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Tells the model why its last try cannot be used. */
export function describeRejection(fault: string, attempt: unknown): string {
  const shown = attempt === undefined ? "" : `\n${JSON.stringify(attempt)}`;
  return `Your last reply could not be used, and none of it ran.${shown}\n${fault}\nReply again, in full.`;
}
