import { fenceFor } from "../base/text.js";
import type { AssistantMessage, Message, ModelRequest } from "./types.js";

/** APIs refuse an empty message, and leaving it out would break the turn-taking that chat templates insist on. */
const NOTHING = "(empty)";

type Native = NonNullable<AssistantMessage["native"]>;

/**
 * The messages in the form that every API accepts: the user first, none empty, no two from the user in a row, native
 * items only where `replays` says so, and calls as plain text when no tool is defined. A longer history gives a longer
 * result with the same start, so prompt caches hold.
 */
export function portableHistory({ messages, tool }: ModelRequest, replays: (native: Native) => boolean): Message[] {
  const history: Message[] = [];
  for (const original of messages) {
    let message = tool ? original : withoutCalls(original);
    if (message.role === "assistant" && message.native && !replays(message.native)) {
      message = { role: "assistant", text: message.text, calls: message.calls };
    }
    if (!/\S/.test(message.text)) {
      message = { ...message, text: message.role === "assistant" && message.calls.length > 0 ? "" : NOTHING };
    } else if (!message.text.isWellFormed()) message = { ...message, text: message.text.toWellFormed() };
    const last = history.at(-1);
    if (message.role === "user" && last?.role === "user") {
      history[history.length - 1] = { role: "user", text: `${last.text}\n\n${message.text}` };
    } else history.push(message);
  }
  return history[0]?.role === "user" ? history : [{ role: "user", text: NOTHING }, ...history];
}

function withoutCalls(message: Message): Message {
  if (message.role === "tool") return { role: "user", text: message.text };
  if (message.role === "user" || message.calls.length === 0) return message;
  const blocks = message.calls.map(({ input = {} }) =>
    fenced(typeof input.command === "string" ? input.command : JSON.stringify(input)),
  );
  return { role: "assistant", text: [message.text, ...blocks].join("\n").trim(), calls: [] };
}

/** A command as a model without tools writes it. */
export function fenced(command: string): string {
  const fence = fenceFor(command);
  return `${fence}bash\n${command}\n${fence}`;
}
