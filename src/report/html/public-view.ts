import type { AgentEvent, PublicEvent, Stamped } from "../../agent/events.js";

/** Where an output, such as a subagent's transcript, begins to repeat a `talk`. */
const QUOTED_TALK = /\[admin says\] [^]*/;
/** Nothing tells which job printed it, and one may have been started at the debug prompt. */
const BACKGROUND = /\[from background jobs\]\n[^]*\n\[end of background output\]/;

/** What anybody may read of one agent's events: its work, without the admin's words or remarks on its set-up. */
export function publicView(): (event: AgentEvent) => Stamped<PublicEvent> | undefined {
  let afterOutput = false;
  return (event) => {
    if (event.type === "thinking" || event.type === "text" || event.type === "notice") return undefined;
    // A result that follows anything but the model's own command was given at the debug prompt.
    const isModelsResult = afterOutput && event.type === "result" && event.status === "completed";
    afterOutput = event.type === "output";
    switch (event.type) {
      case "message":
        return event.kind === "talk" ? { ...event, text: "[the admin said something]" } : event;
      case "session":
        // A hand-over passes on what the admin said, and the note and background jobs that they may have left.
        return event.number > 1 ? { ...event, text: "" } : event;
      case "output": {
        const text = event.text.replace(BACKGROUND, "[background output is not published]");
        return { ...event, text: text.replace(QUOTED_TALK, "[the rest is not published]") };
      }
      case "result":
        return isModelsResult ? event : { ...event, result: "" };
      default:
        return event;
    }
  };
}
