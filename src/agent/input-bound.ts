import type { Message, ModelRequest } from "../model/types.js";

/** What the provider counted for a request's system prompt, tool and first `messageCount` messages. */
export interface KnownInput {
  tokens: number;
  messageCount: number;
}

/** Chat templates wrap each message, and providers add their own instructions for tools and schemas. */
const MESSAGE_FRAME_TOKENS = 48;
const REQUEST_FRAME_TOKENS = 128;
const TOOL_FRAME_TOKENS = 1024;

const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");

function messageBound(message: Message): number {
  const extra = message.role === "assistant" ? jsonBytes(message.native?.items ?? message.calls) : 0;
  return MESSAGE_FRAME_TOKENS + Buffer.byteLength(message.text) + extra;
}

/** The most input tokens that a request can be billed: no tokenizer makes more than one token of a byte. */
export function inputTokenBound(request: Omit<ModelRequest, "maxOutputTokens">, known?: KnownInput): number {
  const { system, tool, jsonSchema, messages } = request;
  const definitions = tool || jsonSchema ? TOOL_FRAME_TOKENS + jsonBytes(tool) + jsonBytes(jsonSchema) : 0;
  const start = known?.tokens ?? REQUEST_FRAME_TOKENS + Buffer.byteLength(system) + definitions;
  return messages.slice(known?.messageCount).reduce((sum, message) => sum + messageBound(message), start);
}
