import type { AgentEvent, PublicEvent, Stamped } from "../../agent/events.js";
import { messageOf } from "../../base/errors.js";
import { entryHtml } from "./entry.js";
import { PublicFolder } from "./folder.js";
import { COMBINED, pageLink } from "./frame.js";
import { Pages } from "./pages.js";

/** Where an output, such as a subagent's transcript, begins to repeat a `talk`. */
const QUOTED_TALK = /\[admin says\] [^]*/;
/** The parts of a hand-over that repeat the context word for word, and so perhaps a `talk` or the end of one. */
const QUOTED_CONTEXT = /^(Since your last reply|Your last steps):\n[^]*/m;
const WITHHELD = "[the rest is not published]";

/** The HTML logs of the agents in one process. */
export class HtmlLogs {
  private readonly folder: PublicFolder;
  private readonly combined: Pages;
  private failed = false;

  /** `onFailure` hears of the first failure only. Later events are still tried. */
  constructor(
    private readonly path: string,
    private readonly onFailure: (text: string, event: AgentEvent) => void,
  ) {
    this.folder = new PublicFolder(path);
    this.combined = new Pages(this.folder, COMBINED);
  }

  /** A listener for one agent's events. It never throws. */
  writerFor(username: string): (event: AgentEvent) => void {
    // An agent with the combined log's name has only that log.
    const own = username.toLowerCase() === COMBINED ? undefined : new Pages(this.folder, username);
    const label = pageLink(username, own ? username : COMBINED);
    return (event) => {
      const shown = forPublic(event);
      const entry = shown && entryHtml(shown, label);
      if (!entry) return;
      this.attempt(event, () => {
        this.folder.ensure();
        this.attempt(event, () => own?.append(entry, event.type === "session"));
        this.combined.append(entry);
      });
    };
  }

  private attempt(event: AgentEvent, write: () => void): void {
    try {
      write();
    } catch (error) {
      if (this.failed) return;
      this.failed = true;
      const remedy = "Agents go on without them; mend the folder, or set WEBSITE_FOLDER to another.";
      this.onFailure(`Cannot write the HTML logs in ${this.path}: ${messageOf(error)}. ${remedy}`, event);
    }
  }
}

/** What anybody may read: the agent's work, without the admin's words or the runner's remarks on its set-up. */
function forPublic(event: AgentEvent): Stamped<PublicEvent> | undefined {
  switch (event.type) {
    case "thinking":
    case "text":
    case "notice":
      return undefined;
    case "message":
      return event.kind === "talk" ? { ...event, text: "[the admin said something]" } : event;
    case "session":
      return { ...event, text: event.text.replace(QUOTED_CONTEXT, WITHHELD) };
    case "output":
      return { ...event, text: event.text.replace(QUOTED_TALK, WITHHELD) };
    case "result":
      return event.status === "completed" ? event : { ...event, result: "" };
    default:
      return event;
  }
}
