import type { AgentEvent, PublicEvent, Stamped } from "../../agent/events.js";
import { messageOf } from "../../base/errors.js";
import { entryHtml, withLabel } from "./entry.js";
import { PublicFolder } from "./folder.js";
import { COMBINED, pageLink } from "./frame.js";
import { Pages } from "./pages.js";
import { publicView } from "./public-view.js";

/** Events wait this long, so that they are written while the model thinks and not on the way to it. */
const DELAY_MS = 100;

/** The HTML logs of the agents in one process. */
export class HtmlLogs {
  private readonly folder: PublicFolder;
  private readonly combined: Pages;
  private readonly waiting: { event: Stamped<PublicEvent>; own?: Pages }[] = [];
  private timer?: NodeJS.Timeout;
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
    const forPublic = publicView();
    return (event) => {
      const shown = forPublic(event);
      if (!shown) return;
      this.waiting.push({ event: shown, own });
      // So that a failure is told before the result, which must be the last event.
      if (shown.type === "result") this.flush();
      else this.timer ??= setTimeout(() => this.flush(), DELAY_MS).unref();
    };
  }

  /** Writes what is waiting. Call it when an agent ends. */
  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const { event, own } of this.waiting.splice(0)) this.attempt(event, () => this.write(event, own));
  }

  private write(event: Stamped<PublicEvent>, own?: Pages): void {
    const entry = entryHtml(event);
    if (!entry) return;
    this.folder.ensure();
    const page = this.attempt(event, () => own?.append(entry, event.type === "session"));
    this.combined.append(withLabel(entry, pageLink(event.agent, own?.name ?? COMBINED, page)));
  }

  private attempt<Result>(event: AgentEvent, write: () => Result): Result | undefined {
    try {
      return write();
    } catch (error) {
      if (this.failed) return undefined;
      this.failed = true;
      const remedy = "Agents go on without them; mend the folder, or set WEBSITE_FOLDER to another.";
      this.onFailure(`Cannot write the HTML logs in ${this.path}: ${messageOf(error)}. ${remedy}`, event);
      return undefined;
    }
  }
}
