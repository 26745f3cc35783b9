// Ollama's own API. Its OpenAI-compatible one silently drops whatever exceeds the default context.
import type { IncomingMessage } from "node:http";
import { createInterface } from "node:readline";
import { StreamFailure } from "../failures.js";
import { release } from "../http/pool.js";
import { post } from "../http/send.js";
import { type RawReply, toolCall, usageOf } from "../reply.js";
import type { Message, ModelRequest } from "../types.js";
import type { Complete, Connection } from "./adapter.js";

interface Chunk {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function?: { name?: string; arguments?: unknown } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
  error?: string;
}

export function connect({ endpoint, id, contextTokens }: Connection): Complete {
  return async (request) => {
    const { system, messages, tool, toolChoice, jsonSchema, maxOutputTokens, reasoningEffort, signal } = request;
    const body = {
      model: id,
      messages: [...(system ? [{ role: "system", content: system }] : []), ...messages.map(toWire)],
      // There is no tool choice here: a tool that may not be called is left out.
      tools: tool && !toolChoice ? [{ type: "function", function: tool }] : undefined,
      format: jsonSchema,
      think: reasoningEffort,
      options: { num_ctx: contextTokens, num_predict: maxOutputTokens },
      // Refuse, or stop, rather than forget the start of the context.
      truncate: false,
      shift: false,
      stream: true,
    };
    return readReply(await post(endpoint, "/api/chat", body, signal), request);
  };
}

function toWire(message: Message): object {
  const content = message.text;
  if (message.role === "user") return { role: "user", content };
  if (message.role === "tool") return { role: "tool", content, tool_name: message.name, tool_call_id: message.callId };
  const tool_calls = message.calls.map(({ id, name, input = {} }) => ({ id, function: { name, arguments: input } }));
  return { role: "assistant", content, thinking: message.native?.items[0], tool_calls };
}

async function readReply(response: IncomingMessage, { onText }: ModelRequest): Promise<RawReply> {
  const reply: RawReply = { text: "", calls: [] };
  let thinking = "";
  const lines = createInterface({ input: response });
  try {
    for await (const line of lines) {
      if (!line) continue;
      const { message = {}, done, done_reason, prompt_eval_count, eval_count = 0, error } = JSON.parse(line) as Chunk;
      if (error) throw new StreamFailure(error);
      thinking += message.thinking ?? "";
      if (message.content) {
        reply.text += message.content;
        onText?.(message.content);
      }
      for (const { id, function: call } of message.tool_calls ?? []) {
        reply.calls.push(toolCall(id, call?.name, call?.arguments));
      }
      if (!done) continue;
      reply.stop = done_reason === "length" ? "length" : "end";
      reply.usage = usageOf({ inputTokens: prompt_eval_count, outputTokens: eval_count });
      break;
    }
  } finally {
    lines.close();
    if (reply.stop) release(response);
    else response.destroy();
  }
  return thinking ? { ...reply, items: [thinking] } : reply;
}
