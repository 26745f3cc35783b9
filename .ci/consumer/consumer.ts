// A program that uses both library entries. It must type-check, with the declarations checked too, and run.
import assert from "node:assert/strict";
import { type AgentEvent, type AgentInput, runAgent } from "naisys";
import { Agent, StructuredTool } from "naisys/plan";
import * as z from "zod";

const agent: AgentInput = {
  username: "library",
  agentPrompt: "Work out the answer.",
  shellModel: "script/commands.yaml",
  spendLimitDollars: 1,
};
const events: AgentEvent[] = [];
const { status, result } = await runAgent(agent, { onEvent: (event) => events.push(event) });
assert.deepEqual([status, result, events.at(-1)?.type], ["completed", "the answer is 42", "result"]);

// @ts-expect-error The types are real, so a wrong one is caught.
agent.spendLimitDollars = "one";

const double = new StructuredTool({
  name: "Double",
  description: "Doubles a number.",
  schema: z.object({ n: z.number() }),
  func: ({ n }) => n * 2,
});
assert.ok(new Agent({ tools: [double] }));
