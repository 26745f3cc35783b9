import { isObject, parseJson } from "../base/text.js";
import type { ModelReply, ToolCall, Usage } from "./types.js";

/** A reply as an adapter read it. */
export interface RawReply {
  text: string;
  calls: ToolCall[];
  /** What must be replayed unchanged, if anything. */
  items?: unknown[];
  /** Absent when the stream ended before the server said that the reply was over. */
  stop?: ModelReply["stop"];
  usage?: Usage;
}

export const newCallId = (): string => `call_${Math.random().toString(36).slice(2)}`;

/** `input` is JSON text or an object, as the API gives it. */
export function toolCall(id: string | undefined, name: string | undefined, input: unknown): ToolCall {
  const parsed = typeof input === "string" ? parseJson(input) : input;
  return { id: id || newCallId(), name: name || "unnamed", ...(isObject(parsed) && { input: parsed }) };
}

/** Undefined unless the server counted both sides. Some send zeros in place of counting, and no prompt is empty. */
export function usageOf(counts: { [Key in keyof Usage]?: number | null }): Usage | undefined {
  const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
  const { inputTokens, outputTokens } = counts;
  if (!isCount(inputTokens) || inputTokens === 0 || !isCount(outputTokens)) return undefined;
  const part = (value: unknown, most: number): number => (isCount(value) ? Math.min(value, most) : 0);
  const cachedInputTokens = part(counts.cachedInputTokens, inputTokens);
  const cacheWriteTokens = part(counts.cacheWriteTokens, inputTokens - cachedInputTokens);
  return { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens };
}

export function finishReply(model: string, { text, calls, items, stop, usage }: RawReply): ModelReply {
  if (!stop) throw new Error("the stream ended early");
  // Providers refuse their own unfinished items: broken arguments, or reasoning that led to nothing.
  const isWhole = stop === "end" && calls.every((call) => call.input) && (calls.length > 0 || text.trim() !== "");
  const native = isWhole && items?.length ? { native: { model, items } } : {};
  return { message: { role: "assistant", text, calls, ...native }, stop, ...(usage && { usage }) };
}
