import { z } from "zod";
import { Agent } from "../../src/plan/agent.js";
import { StructuredTool } from "../../src/plan/tool.js";

export const plan = (...steps) => JSON.stringify({ steps });
export const step = (id, tool, value, more = {}) => ({ id, text: `do ${id}`, tool, input: { value }, ...more });
export const states = ({ memory }) => Object.fromEntries(memory.steps.map(({ id, state }) => [id, state]));
export const viaJson = (memory) => JSON.parse(JSON.stringify(memory));

/** A promise that a test settles when it chooses. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

/** A model that gives these replies, then SUMMARY, and tools that note their calls. Each model call costs a cent. */
export class World {
  calls = [];
  requests = [];

  constructor(...replies) {
    this.model = {
      name: "scripted",
      cost: () => 1e7,
      worstCost: () => 1e7,
      complete: async (request) => {
        const seen = { ...request, text: request.messages[0].text };
        this.requests.push(seen);
        const next = replies.shift() ?? "SUMMARY";
        const reply = typeof next === "function" ? await next(seen) : next;
        const { text, stop = "end" } = typeof reply === "string" ? { text: reply } : reply;
        request.onText?.(text);
        const usage = { inputTokens: 1, outputTokens: 1, cachedInputTokens: 0, cacheWriteTokens: 0 };
        return { message: { role: "assistant", text, calls: [] }, stop, usage };
      },
    };
  }

  tool(name, func = (value) => value, more = {}) {
    return new StructuredTool({
      name,
      description: `the ${name} tool`,
      schema: z.object({ value: z.string() }),
      func: ({ value }, context) => (this.calls.push(`${name}:${value}`), func(value, context)),
      ...more,
    });
  }

  /** It has `work`, which gives back its input and throws on `bad`, and these tools. */
  agent(tools = [], options = {}) {
    const work = this.tool("work", (value) => (value === "bad" ? Promise.reject(new Error("TOOL-FAULT")) : value));
    return Agent.getDefault([work, ...tools], { model: this.model, ...options });
  }
}
