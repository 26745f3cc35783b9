// Any OpenAI-compatible server. The SDK's client is left out: it reads OpenAI's credentials from the environment,
// and it loads undici, which costs more start-up time and memory than all the rest of a call.
import type { IncomingMessage } from "node:http";
import { _iterSSEMessages as serverEvents } from "openai/core/streaming";
import type {
  ChatCompletionChunk,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import { StreamFailure } from "../failures.js";
import { release } from "../http/pool.js";
import { HttpFailure, post } from "../http/send.js";
import { type RawReply, toolCall, usageOf } from "../reply.js";
import type { Message, ModelRequest, ToolCall } from "../types.js";
import type { Complete, Connection } from "./adapter.js";

/** Reasoning that some servers want back: DeepSeek, llama-server and vLLM as text, OpenRouter as details. */
interface Reasoning {
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: unknown[];
}
type Delta = ChatCompletionChunk.Choice.Delta & Reasoning;
/** Gemini's compatible endpoint signs each call in `extra_content`. */
type CallDelta = ChatCompletionChunk.Choice.Delta.ToolCall & { extra_content?: unknown };
interface PendingCall {
  index?: number;
  id?: string;
  name?: string;
  json: string;
  extra?: unknown;
}

/** Servers have many words for a reply that did not end by itself. */
const CUT_OFF = /length|max_tokens|abort|insufficient/i;

const stopOf = (reason: string): RawReply["stop"] =>
  reason === "content_filter" ? "refusal" : CUT_OFF.test(reason) ? "length" : "end";

export function connect({ endpoint, id }: Connection): Complete {
  /** Fields that this server has refused by name. */
  const refused = new Set<string>();
  return async function complete(request): Promise<RawReply> {
    let response: IncomingMessage | undefined;
    try {
      response = await post(endpoint, "/chat/completions", bodyOf(id, request, refused), request.signal);
      const body = response.iterator({ destroyOnReturn: false });
      const reply = await readReply({ body } as unknown as Response, request);
      release(response);
      return reply;
    } catch (error) {
      response?.destroy();
      const complaint = error instanceof HttpFailure && [400, 422].includes(error.status) ? error.body : "";
      const field = /stream_options|max_tokens(?=.*(not supported|instead))/.exec(complaint)?.[0];
      if (!field || refused.has(field)) throw error;
      refused.add(field);
      return complete(request);
    }
  };
}

function bodyOf(model: string, request: ModelRequest, refused: Set<string>): ChatCompletionCreateParamsStreaming {
  const { system, messages, tool, toolChoice, jsonSchema, maxOutputTokens, reasoningEffort } = request;
  return {
    model,
    messages: [...(system ? [{ role: "system" as const, content: system }] : []), ...messages.map(toWire)],
    stream: true,
    ...(!refused.has("stream_options") && { stream_options: { include_usage: true } }),
    [refused.has("max_tokens") ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
    tools: tool && [{ type: "function", function: tool }],
    tool_choice: tool && toolChoice,
    reasoning_effort: reasoningEffort,
    response_format: jsonSchema && { type: "json_schema", json_schema: { name: "answer", schema: jsonSchema } },
  };
}

function toWire(message: Message): ChatCompletionMessageParam {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  const [reasoning, ...extras] = message.native?.items ?? [];
  const calls = message.calls.map(({ id, name, input = {} }, index) => ({
    id,
    type: "function" as const,
    function: { name, arguments: JSON.stringify(input) },
    extra_content: extras[index] ?? undefined,
  }));
  const tool_calls = calls.length > 0 ? calls : undefined;
  return { role: "assistant", content: message.text, tool_calls, ...(reasoning as Reasoning | undefined) };
}

async function readReply(response: Response, { onText, messages }: ModelRequest): Promise<RawReply> {
  const reply: RawReply = { text: "", calls: [] };
  const pending: PendingCall[] = [];
  const reasoning: Reasoning = {};
  let refusal = false;
  for await (const { data } of serverEvents(response, new AbortController())) {
    if (data.startsWith("[DONE]")) {
      reply.stop ??= "end";
      break;
    }
    if (!data) continue;
    const chunk = JSON.parse(data) as Partial<ChatCompletionChunk> & { error?: unknown };
    const choice = chunk.choices?.[0];
    if (chunk.error || (choice?.finish_reason as string) === "error") throw new StreamFailure(chunk.error ?? data);
    if (chunk.usage) reply.usage = readUsage(chunk.usage);
    if (choice?.finish_reason) reply.stop = stopOf(choice.finish_reason);
    const delta: Delta = choice?.delta ?? {};
    const text = delta.content || delta.refusal;
    if (text) {
      reply.text += text;
      onText?.(text);
    }
    refusal ||= Boolean(delta.refusal);
    addReasoning(reasoning, delta);
    for (const call of delta.tool_calls ?? []) addCall(pending, call);
  }
  for (const { id, name, json } of pending) {
    // Some servers number their calls afresh in each reply, and other providers refuse a history with an id twice.
    const hasId = (calls: ToolCall[]): boolean => calls.some((call) => call.id === id);
    const taken = hasId(reply.calls) || messages.some((each) => each.role === "assistant" && hasId(each.calls));
    reply.calls.push(toolCall(taken ? undefined : id, name, json));
  }
  const extras = pending.map((call) => call.extra ?? null);
  if (Object.keys(reasoning).length > 0 || extras.some(Boolean)) reply.items = [reasoning, ...extras];
  return refusal && reply.stop ? { ...reply, stop: "refusal" } : reply;
}

function addReasoning(reasoning: Reasoning, delta: Delta): void {
  for (const field of ["reasoning_content", "reasoning"] as const) {
    if (delta[field]) reasoning[field] = (reasoning[field] ?? "") + delta[field];
  }
  if (delta.reasoning_details?.length) (reasoning.reasoning_details ??= []).push(...delta.reasoning_details);
}

/** Servers mark a new call by a new index, or, leaving the index out or at 0, by a new id with a name. */
function addCall(pending: PendingCall[], { index, id, function: part, extra_content }: CallDelta): void {
  let call = pending.findLast((each) => each.index === index);
  if (!call || (id && call.id && id !== call.id && part?.name)) pending.push((call = { index, json: "" }));
  call.id ||= id;
  call.name ||= part?.name;
  call.extra ??= extra_content;
  const piece = part?.arguments ?? "";
  call.json += typeof piece === "string" ? piece : JSON.stringify(piece);
}

function readUsage(usage: NonNullable<ChatCompletionChunk["usage"]>): RawReply["usage"] {
  // Some servers count reasoning in the total only.
  const beyondPrompt = usage.total_tokens - usage.prompt_tokens;
  return usageOf({
    inputTokens: usage.prompt_tokens,
    cachedInputTokens: usage.prompt_tokens_details?.cached_tokens,
    cacheWriteTokens: usage.prompt_tokens_details?.cache_write_tokens,
    outputTokens: beyondPrompt > usage.completion_tokens ? beyondPrompt : usage.completion_tokens,
  });
}
