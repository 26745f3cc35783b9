// Anthropic's Messages API.
import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type {
  ContentBlock,
  ContentBlockParam,
  MessageCreateParamsStreaming,
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawMessageStreamEvent,
  Tool,
} from "@anthropic-ai/sdk/resources/messages/messages";
import { baseUrlOf, NO_TIMEOUT_MS, overHttp, PLACEHOLDER_KEY } from "../http/sdk-fetch.js";
import { type RawReply, toolCall, usageOf } from "../reply.js";
import type { Message, ModelRequest } from "../types.js";
import type { Complete, Connection } from "./adapter.js";

type Events = AsyncIterable<RawMessageStreamEvent>;
interface OpenBlock {
  block: ContentBlock;
  json: string;
}

const STOPS: Readonly<Record<string, RawReply["stop"]>> = {
  max_tokens: "length",
  model_context_window_exceeded: "length",
  refusal: "refusal",
};

export function connect({ endpoint, id }: Connection): Complete {
  return (request) =>
    overHttp(endpoint, request.signal, async (fetch) => {
      const client = new BaseAnthropic({
        baseURL: baseUrlOf(endpoint),
        apiKey: PLACEHOLDER_KEY,
        fetch,
        maxRetries: 0,
        timeout: NO_TIMEOUT_MS,
        streamIdleTimeout: null,
        logLevel: "off",
        openTelemetry: false,
      });
      // `messages.create` sends the same, but writes warnings to the console on every turn of an older model.
      return readReply(await client.post<Events>("/v1/messages", { body: bodyOf(id, request), stream: true }), request);
    });
}

function bodyOf(model: string, request: ModelRequest): MessageCreateParamsStreaming {
  const { system, tool, toolChoice, jsonSchema: schema, reasoningEffort: effort, cacheKey } = request;
  const messages: { role: "user" | "assistant"; content: ContentBlockParam[] }[] = [];
  for (const message of request.messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = messages.at(-1);
    if (last?.role === role) last.content = [...last.content, ...blocksOf(message)];
    else messages.push({ role, content: blocksOf(message) });
  }
  const input_schema = tool?.parameters as Tool.InputSchema;
  return {
    model,
    system: system || undefined,
    messages,
    tools: tool && [{ name: tool.name, description: tool.description, input_schema }],
    tool_choice: tool && toolChoice && { type: toolChoice },
    max_tokens: request.maxOutputTokens,
    thinking: effort && { type: "adaptive" },
    output_config: effort || schema ? { effort, format: schema && { type: "json_schema", schema } } : undefined,
    cache_control: cacheKey === undefined ? undefined : { type: "ephemeral" },
    stream: true,
  };
}

/** Other providers' call ids may hold characters that are refused here. */
const wireId = (id: string): string => id.replace(/[^\w-]/g, "_");

function blocksOf(message: Message): ContentBlockParam[] {
  const { text } = message;
  if (message.role === "user") return [{ type: "text", text }];
  if (message.role === "tool") return [{ type: "tool_result", tool_use_id: wireId(message.callId), content: text }];
  if (message.native) return message.native.items as ContentBlockParam[];
  const calls = message.calls.map(({ id, name, input = {} }): ContentBlockParam => {
    return { type: "tool_use", id: wireId(id), name, input };
  });
  return text ? [{ type: "text", text }, ...calls] : calls;
}

async function readReply(events: Events, { onText }: ModelRequest): Promise<RawReply> {
  const open = new Map<number, OpenBlock>();
  const counts: Partial<MessageDeltaUsage> = {};
  let stop: RawReply["stop"];
  for await (const event of events) {
    if (event.type === "message_stop") break;
    if (event.type === "message_start") Object.assign(counts, event.message.usage, { output_tokens: undefined });
    else if (event.type === "content_block_start") open.set(event.index, { block: event.content_block, json: "" });
    else if (event.type === "content_block_delta") {
      addDelta(open.get(event.index), event.delta);
      if (event.delta.type === "text_delta") onText?.(event.delta.text);
    } else if (event.type === "message_delta") {
      // These counts are totals so far; a null one has not changed.
      Object.assign(
        counts,
        Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, count]) => count !== null)),
      );
      if (event.delta.stop_reason) stop = STOPS[event.delta.stop_reason] ?? "end";
    }
  }
  const reply: RawReply = { text: "", calls: [], stop, usage: readUsage(counts) };
  const items: ContentBlock[] = [];
  for (const { block, json } of open.values()) {
    if (block.type === "text") reply.text += block.text;
    if (block.type === "tool_use") {
      const call = toolCall(block.id, block.name, json || block.input);
      reply.calls.push(call);
      items.push({ ...block, id: call.id, input: call.input });
    } else if (block.type !== "text" || block.text.trim()) items.push(block);
  }
  // Only thinking is bound to its exact form. The rest is rebuilt from the text and the calls.
  return items.some((block) => block.type !== "text" && block.type !== "tool_use") ? { ...reply, items } : reply;
}

function addDelta(open: OpenBlock | undefined, delta: RawContentBlockDelta): void {
  if (!open) return;
  const { block } = open;
  if (delta.type === "input_json_delta") open.json += delta.partial_json;
  else if (delta.type === "text_delta" && block.type === "text") block.text += delta.text;
  else if (delta.type === "thinking_delta" && block.type === "thinking") block.thinking += delta.thinking;
  else if (delta.type === "signature_delta" && block.type === "thinking") block.signature = delta.signature;
}

function readUsage(counts: Partial<MessageDeltaUsage>): RawReply["usage"] {
  const cachedInputTokens = counts.cache_read_input_tokens ?? 0;
  const cacheWriteTokens = counts.cache_creation_input_tokens ?? 0;
  const inputTokens = (counts.input_tokens ?? Number.NaN) + cachedInputTokens + cacheWriteTokens;
  return usageOf({ inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens: counts.output_tokens });
}
