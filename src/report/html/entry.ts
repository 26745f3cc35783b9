import type { PublicEvent, Stamped } from "../../agent/events.js";
import { formatDollars } from "../../base/money.js";
import { escapeHtml, folded } from "./text.js";

export const ENTRY_END = "</article>\n";

/** The name and the token count are shown elsewhere on the page. */
const PROMPT_NOISE = /^\S+@naisys:| ?\[Tokens: [^\]]*\]/g;

/**
 * An event as HTML, for the logs and the dashboard.
 * No attribute is quoted, so that an entry cut short anywhere is closed by the end tags that follow it.
 */
export function entryHtml(event: Stamped<PublicEvent>): string {
  const body = bodyOf(event);
  if (!body) return "";
  const time = `<time datetime=${event.time} title=${event.time}>${event.time.slice(11, 19)}</time>`;
  return `<article class=${event.type} data-tone=${toneOf(event)}><header>${time}</header><div>${body}</div>${ENTRY_END}`;
}

/** The entry with more HTML beside its time. */
export function withLabel(entry: string, label: string): string {
  return entry.replace("</header>", (end) => label + end);
}

function bodyOf(event: Stamped<PublicEvent>): string {
  switch (event.type) {
    case "session":
      return heading(`Session ${event.number}`, `${event.model} · ${event.time.slice(0, 10)}`) + folded(event.text);
    case "command": {
      const prompt = event.input ? "&gt;" : escapeHtml(event.prompt.replace(PROMPT_NOISE, ""));
      return folded(event.command, `<span class=prompt>${prompt}</span> `);
    }
    case "reply":
      return folded(event.text.trim());
    case "message":
    case "output":
    case "notice":
      return folded(event.text);
    case "result": {
      const turns = `${event.turns} turn${event.turns === 1 ? "" : "s"}`;
      const title = event.status.replace("-", " ");
      return heading(title, `${turns} · ${formatDollars(event.costDollars)}`) + folded(event.result);
    }
  }
}

function heading(title: string, detail: string): string {
  return `<h2>${escapeHtml(title)} <small>${escapeHtml(detail)}</small></h2>`;
}

function toneOf(event: PublicEvent): "good" | "bad" | "said" | "plain" {
  if (event.type === "message" && event.kind !== "notice") return "said";
  if (event.type === "notice" && event.level === "error") return "bad";
  if (event.type === "output" && event.outcome?.state === "exited" && event.outcome.status !== 0) return "bad";
  if (event.type === "result" && event.status !== "stopped") return event.status === "completed" ? "good" : "bad";
  return "plain";
}
