import type { AgentEvent } from "../../agent/events.js";
import { concernsLead, eventText, labelled } from "../../report/event-text.js";
import { paletteFor } from "../../report/palette.js";

export function printJson(event: AgentEvent): void {
  if (event.type !== "thinking" && event.type !== "text") process.stdout.write(`${JSON.stringify(event)}\n`);
}

export function progressPrinter(
  isTeam: boolean,
  stream: NodeJS.WriteStream,
  print = (text: string): void => void stream.write(`${text}\n`),
): (event: AgentEvent) => void {
  const paint = paletteFor(stream);
  return (event) => {
    if (event.type === "thinking" || event.type === "text" || (event.lead && !concernsLead(event))) return;
    const text = eventText(event, paint);
    if (text) print(isTeam || event.lead ? labelled(event.agent, text, paint) : text);
  };
}
