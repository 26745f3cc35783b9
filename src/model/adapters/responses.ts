// OpenAI's Responses API. Nothing is stored there, so reasoning comes back encrypted and is replayed.
import { createHash } from "node:crypto";
import type {
  Response,
  ResponseCreateParamsStreaming,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import { MODELS } from "../catalogue.js";
import { StreamFailure } from "../failures.js";
import { type RawReply, toolCall, usageOf } from "../reply.js";
import type { Message, ModelRequest } from "../types.js";
import type { Complete, Connection } from "./adapter.js";
import { withOpenAi } from "./openai-client.js";

interface ObjectSchema {
  type?: unknown;
  properties?: object;
  required?: string[];
  additionalProperties?: unknown;
}

export function connect({ endpoint, id }: Connection): Complete {
  return (request) =>
    withOpenAi(endpoint, request.signal, async (client) =>
      readReply(await client.responses.create(bodyOf(id, request)), request),
    );
}

function bodyOf(model: string, request: ModelRequest): ResponseCreateParamsStreaming {
  const { system, messages, tool, toolChoice, jsonSchema: schema, reasoningEffort: effort, cacheKey } = request;
  const isCurrent = MODELS.has(`openai/${model}`);
  const sharesNoPrefix = cacheKey === undefined && messages.length === 1;
  return {
    model,
    instructions: system || undefined,
    input: messages.flatMap(toWire),
    tools: tool && [{ type: "function", ...tool, strict: isClosed(tool.parameters) }],
    tool_choice: tool && toolChoice,
    text: schema && { format: { type: "json_schema", name: "answer", schema, strict: isClosed(schema) } },
    max_output_tokens: request.maxOutputTokens,
    reasoning: effort && { effort },
    include: ["reasoning.encrypted_content"],
    store: false,
    stream: true,
    // A project may default to the priority tier, which costs more than the known prices.
    service_tier: "default",
    // The key has a length limit, and may name the user's folders.
    prompt_cache_key: cacheKey && createHash("sha256").update(cacheKey).digest("hex"),
    // Spares the premium for a cache entry that nothing would read. Older models refuse the option.
    prompt_cache_options: isCurrent && sharesNoPrefix ? { mode: "explicit" } : undefined,
  };
}

/** Strict mode takes only schemas whose objects require every property and allow no other. */
function isClosed(schema: unknown): boolean {
  if (typeof schema !== "object" || schema === null) return true;
  const { type, properties = {}, required = [], additionalProperties } = schema as ObjectSchema;
  const requiresAll = Object.keys(properties).length === required.length;
  const isOpen = type === "object" && (additionalProperties !== false || !requiresAll);
  return !isOpen && Object.values(schema).every(isClosed);
}

function toWire(message: Message): ResponseInputItem[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.callId, output: message.text }];
  if (message.native) return message.native.items as ResponseInputItem[];
  const calls = message.calls.map(({ id, name, input = {} }): ResponseInputItem => {
    return { type: "function_call", call_id: id, name, arguments: JSON.stringify(input) };
  });
  // The long form, without the id that its type asks for: llama-server takes no other.
  const said = { type: "message", role: "assistant", content: [{ type: "output_text", text: message.text }] };
  return message.text ? [said as ResponseInputItem, ...calls] : calls;
}

async function readReply(events: AsyncIterable<ResponseStreamEvent>, request: ModelRequest): Promise<RawReply> {
  const done: ResponseOutputItem[] = [];
  let text = "";
  let refused = false;
  let response: Response | undefined;
  for await (const event of events) {
    if (event.type === "response.output_text.delta" || event.type === "response.refusal.delta") {
      refused ||= event.type === "response.refusal.delta";
      text += event.delta;
      request.onText?.(event.delta);
    } else if (event.type === "response.output_item.done") done.push(event.item);
    else if (event.type === "response.completed" || event.type === "response.incomplete") {
      response = event.response;
      break;
    } else if (event.type === "response.failed") throw new StreamFailure(event.response.error ?? "the response failed");
    else if (event.type === "error") throw new StreamFailure(event);
  }
  const items = done.length > 0 ? done : (response?.output ?? []);
  const calls = items.flatMap((item) =>
    item.type === "function_call" ? toolCall(item.call_id, item.name, item.arguments) : [],
  );
  if (!response) return { text, calls };
  const { status, incomplete_details, usage } = response;
  refused ||= incomplete_details?.reason === "content_filter";
  // llama-server calls a reply complete even when the cap ended it.
  const endsInCall = calls.at(-1)?.input !== undefined;
  const cutOff = status === "incomplete" || (!endsInCall && (usage?.output_tokens ?? 0) >= request.maxOutputTokens);
  return {
    text,
    calls,
    items,
    stop: refused ? "refusal" : cutOff ? "length" : "end",
    usage: usageOf({
      inputTokens: usage?.input_tokens,
      cachedInputTokens: usage?.input_tokens_details?.cached_tokens,
      cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens,
      outputTokens: usage?.output_tokens,
    }),
  };
}
