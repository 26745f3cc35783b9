import type { PublicEvent } from "../agent/events.js";
import { formatDollars } from "../base/money.js";
import type { Palette } from "./palette.js";

/** An event as lines for a terminal, with no line end after the last. Empty when there is nothing to show. */
export function eventText(event: PublicEvent, paint: Palette): string {
  switch (event.type) {
    case "session":
      return `${paint.aside(`── session ${event.number}, ${event.model} ──`)}\n${paint.context(event.text)}`;
    case "message":
    case "output":
      return paint.context(event.text);
    case "reply":
      return paint.model(event.text.trim());
    case "command": {
      const command = event.by === "model" ? paint.model(event.command) : paint.context(event.command);
      return `${paint.context(event.input ? `${event.prompt}>` : event.prompt)} ${command}`;
    }
    case "notice":
      return event.level === "error" ? paint.error(event.text) : paint.aside(event.text);
    case "result": {
      const turns = `${event.turns} turn${event.turns === 1 ? "" : "s"}`;
      const summary = paint.aside(`── ${event.status}, ${turns}, ${formatDollars(event.costDollars)} ──`);
      if (event.status === "completed") return summary;
      return `${summary}\n${event.status === "stopped" ? paint.aside(event.result) : paint.error(event.result)}`;
    }
  }
}

/** `text` with an agent's name before each line, for output that several agents share. */
export function labelled(agent: string, text: string, paint: Palette): string {
  const label = paint.aside(`${agent} | `);
  return text && label + text.replaceAll("\n", `\n${label}`);
}

/** A subagent's work is for its own log. Where its lead is watched, only its troubles and its end are shown. */
export function concernsLead(event: PublicEvent): boolean {
  return event.type === "result" || (event.type === "notice" && event.level === "error");
}
