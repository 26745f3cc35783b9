import type { ReplyEvent } from "./mind.js";

export const HIDDEN = "[typed with echo off]";
const SHORTEST_TO_SEEK = 4;

/** Editors and pagers have echo off too, but unless their screen asks for a secret, what is typed is their history. */
export function asksForSecret(screen: string): boolean {
  return /pass(word|phrase|code)|\bpin\b|secret|encryption key/i.test(screen);
}

/** `text` without what was typed. Short input, such as `y`, is hidden only where it stands alone. */
export function hide(text: string, typed: string): string {
  const secret = typed.replace(/^keys\s+|\s+Enter$/g, "").trim();
  if (text === typed) return HIDDEN;
  return secret.length < SHORTEST_TO_SEEK ? text : text.replaceAll(secret, HIDDEN);
}

/** The reply as it is kept. Its native form goes, since the reasoning in it may hold the same words. */
export function hideInReply(reply: ReplyEvent, typed: string): ReplyEvent {
  const calls = reply.context?.calls?.map((call) => ({
    ...call,
    input: { command: hide(String(call.input?.command), typed) },
  }));
  return { ...reply, text: hide(reply.text, typed), context: { calls } };
}
