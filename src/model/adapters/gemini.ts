// Google's Gemini API. The SDK's web build reads no environment, and leaves out Vertex AI's sign-in and WebSockets.
import {
  ApiError,
  type Content,
  FunctionCallingConfigMode,
  type GenerateContentConfig,
  type GenerateContentResponse,
  GoogleGenAI,
  type Part,
  type ThinkingLevel,
} from "@google/genai/web";
import { parseObject } from "../../base/text.js";
import { StreamFailure } from "../failures.js";
import { baseUrlOf, overHttp, PLACEHOLDER_KEY } from "../http/sdk-fetch.js";
import { type RawReply, toolCall, usageOf } from "../reply.js";
import type { AssistantMessage, Message, ModelRequest } from "../types.js";
import type { Complete, Connection } from "./adapter.js";

/** Google's stand-in signature for a call that another model made. An unsigned call is refused. */
const FOREIGN_SIGNATURE = "skip_thought_signature_validator";
const REFUSALS = /SAFETY|RECITATION|LANGUAGE|BLOCKLIST|PROHIBITED|SPII/;

export function connect({ endpoint, id }: Connection): Complete {
  return (request) =>
    overHttp(endpoint, request.signal, async (fetch) => {
      const client = new GoogleGenAI({ apiKey: PLACEHOLDER_KEY, httpOptions: { baseUrl: baseUrlOf(endpoint), fetch } });
      try {
        const parameters = { model: id, contents: contentsOf(request.messages), config: configOf(request) };
        return await readReply(await client.models.generateContentStream(parameters), request);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        throw new StreamFailure(parseObject(error.message.replace(/^[^{]*/, "")) ?? error.message);
      }
    });
}

function configOf(request: ModelRequest): GenerateContentConfig {
  const { system, tool, toolChoice, jsonSchema, maxOutputTokens, reasoningEffort } = request;
  const declaration = tool && { name: tool.name, description: tool.description, parametersJsonSchema: tool.parameters };
  return {
    systemInstruction: system || undefined,
    tools: declaration && [{ functionDeclarations: [declaration] }],
    toolConfig: tool && toolChoice && { functionCallingConfig: { mode: FunctionCallingConfigMode.NONE } },
    responseMimeType: jsonSchema && "application/json",
    responseJsonSchema: jsonSchema,
    maxOutputTokens,
    thinkingConfig: reasoningEffort && { thinkingLevel: reasoningEffort.toUpperCase() as ThinkingLevel },
    // Either would send requests that no reservation covers.
    automaticContinuation: false,
    automaticFunctionCalling: { disable: true },
  };
}

function contentsOf(messages: readonly Message[]): Content[] {
  const contents: { role: string; parts: Part[] }[] = [];
  let asked: Part[] = [];
  for (const message of messages) {
    if (message.role === "user") contents.push({ role: "user", parts: [{ text: message.text }] });
    else if (message.role === "assistant") contents.push({ role: "model", parts: (asked = partsOf(message)) });
    else {
      const { callId, name, text } = message;
      const id = asked.some((part) => part.functionCall?.id === callId) ? callId : undefined;
      const part = { functionResponse: { id, name, response: { output: text } } };
      // The results of one reply's calls must share a turn.
      const last = contents.at(-1);
      if (last?.parts[0]?.functionResponse) last.parts.push(part);
      else contents.push({ role: "user", parts: [part] });
    }
  }
  return contents;
}

function partsOf({ text, calls, native }: AssistantMessage): Part[] {
  if (native) return native.items as Part[];
  const parts = calls.map(({ name, input = {} }) => ({
    functionCall: { name, args: input },
    thoughtSignature: FOREIGN_SIGNATURE,
  }));
  return text ? [{ text }, ...parts] : parts;
}

async function readReply(chunks: AsyncIterable<GenerateContentResponse>, request: ModelRequest): Promise<RawReply> {
  const parts: Part[] = [];
  const reply: RawReply = { text: "", calls: [], items: parts };
  for await (const { candidates, promptFeedback, usageMetadata: counts } of chunks) {
    const { content, finishReason } = candidates?.[0] ?? {};
    for (const part of content?.parts ?? []) {
      const { text, thought, functionCall: call } = part;
      if (call) reply.calls.push(toolCall(call.id, call.name, call.args ?? {}));
      if (text && !thought) {
        reply.text += text;
        request.onText?.(text);
      }
      addPart(parts, part);
    }
    if (promptFeedback?.blockReason) reply.stop = "refusal";
    if (finishReason) reply.stop = stopOf(finishReason);
    if (String(finishReason) === "MALFORMED_FUNCTION_CALL")
      reply.calls.push(toolCall(undefined, request.tool?.name, undefined));
    if (counts?.promptTokenCount) {
      reply.usage = usageOf({
        inputTokens: counts.promptTokenCount + (counts.toolUsePromptTokenCount ?? 0),
        cachedInputTokens: counts.cachedContentTokenCount,
        outputTokens: (counts.candidatesTokenCount ?? 0) + (counts.thoughtsTokenCount ?? 0),
      });
    }
  }
  return reply;
}

function stopOf(reason: string): RawReply["stop"] {
  if (reason === "MAX_TOKENS" || reason === "CONTINUATION") return "length";
  return REFUSALS.test(reason) ? "refusal" : "end";
}

/** Joins the streamed pieces of plain text. A signed part stays as it came. */
function addPart(parts: Part[], part: Part): void {
  const isPlain = (each?: Part): each is { text: string } => each?.text !== undefined && Object.keys(each).length === 1;
  const last = parts.at(-1);
  if (isPlain(part) && isPlain(last)) last.text += part.text;
  else if (!isPlain(part) || part.text) parts.push(part);
}
