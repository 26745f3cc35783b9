import { NaisysError } from "../base/errors.js";
import { shellQuote } from "../base/text.js";
import type { BashEvent } from "./events.js";
import { Printers } from "./jobs.js";
import { markTime, type ProcessInfo, processesByPs, processInfo } from "./processes.js";
import { type Role, roleOf } from "./routing.js";
import { Session } from "./session.js";
import { StateTracker } from "./state.js";
import type { ShellOptions, ShellState } from "./types.js";

/** The status of a program that SIGHUP ended. */
export const HUNG_UP = 129;

/** One command, from when it is sent. */
export interface Command {
  readonly id: number;
  readonly isNew: (info: ProcessInfo) => boolean;
  /** Output on the terminal for jobs counts as its own. */
  readonly ownsJobOutput: boolean;
  /** It has left the main terminal to jobs, until something is typed there. */
  readonly aside: boolean;
  /** Bash has read all of it, so a signal can no longer cut it in two. */
  began: boolean;
  status?: number;
}

export interface BashListener {
  output(chunk: Buffer, from: "command" | "background"): void;
  /** Something that a caller may be waiting for has happened. */
  change(): void;
}

/** One word on one line of ASCII, whatever the text, the locale and the shell's options. */
function oneWord(text: string): string {
  const hex = (byte: string): string => `\\x${byte.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return `$'${Buffer.from(text)
    .toString("latin1")
    .replace(/[^ -~]|['\\!]/g, hex)}'`;
}

/** As the left side of `&&`, a failure trips neither `set -e` nor an ERR trap, and `$?` stays. */
const quietly = (command: string): string => `${command} && \\builtin :`;

/** A bash that comes back as it was whenever it dies. */
export class Bash {
  session: Session;
  /** As the runner sees it, which in a sandbox is not `$$`. */
  pid = 0;
  /** Set when bash has died, for whoever tells the model to clear. */
  restarted = false;
  /** Why no bash could be started. */
  failure?: Error;
  private tracker: StateTracker;
  private phase: "new" | "restoring" | "ready" = "new";
  private lastId = 0;
  private command?: Command;
  private startupOutput = "";
  /** Without it, a command that ends in a failed `a && b` under `set -e` ends bash. See setup.bash. */
  private evalMayBeQuiet = false;
  /** Unknown after any command that could have started a job. */
  private jobsOnMainOnly?: boolean = false;
  private readonly printers = new Printers();

  constructor(
    private readonly options: ShellOptions,
    initial: ShellState,
    private readonly listener: BashListener,
  ) {
    this.session = this.openSession();
    this.tracker = new StateTracker(initial, options.masker);
    this.start();
  }

  get ready(): boolean {
    return this.phase === "ready";
  }

  get state(): ShellState {
    return this.tracker.public;
  }

  /** The report is a line of its own, as Ctrl-C abandons the rest of the line that bash is running. */
  run(text: string): Command {
    const id = ++this.lastId;
    const role = roleOf(text);
    const aside = this.stepsAside(role);
    const onSecond = aside || role === "startsJob";
    const { terminal, jobTerminal, device } = this.session;
    this.command = { id, isNew: markTime(), ownsJobOutput: onSecond || role === "followsJob", aside, began: false };
    terminal.hurry(!aside);
    jobTerminal.hurry(this.command.ownsJobOutput);
    const streams = `0<>${device} 1>&${onSecond ? 58 : 0} 2>&1 58>&- 59>&-`;
    const evaluate = `\\builtin eval -- ${oneWord(text)} ${streams}`;
    const begin = quietly(`\\__naisys_begin ${id}`);
    this.session.send(`${begin}; ${this.evalMayBeQuiet ? quietly(evaluate) : evaluate}`, this.report(id));
    return this.command;
  }

  /** Asks once more how the command ended, as a signal may have cut the first report short. */
  askAgain(): void {
    if (this.command && this.ready) this.session.send(this.report(this.command.id));
  }

  /** A job that a script started prints to the main terminal, so a command that can takes the second one. */
  private stepsAside(role: Role): boolean {
    if (role !== "probe") this.jobsOnMainOnly = undefined;
    else this.jobsOnMainOnly ??= this.printers.onMainOnly(this);
    return this.jobsOnMainOnly ?? false;
  }

  /** A bash that can no longer open the terminal, as after `set -r`, gives no report and so is replaced. */
  private report(id: number): string {
    return quietly(`\\__naisys_report ${id} 0<>${this.session.device}`);
  }

  private openSession(): Session {
    return new Session(this.options, {
      output: (chunk, source) => {
        if (this.phase === "new") this.startupOutput = (this.startupOutput + chunk.toString()).slice(-300);
        const { command } = this;
        const isOwn =
          command && (source === "terminal" ? !command.aside || this.session.terminal.typed : command.ownsJobOutput);
        this.listener.output(chunk, isOwn ? "command" : "background");
      },
      event: (event) => {
        this.handle(event);
        this.listener.change();
      },
      change: () => this.listener.change(),
      lost: (status) => {
        this.died(status, true);
        this.listener.change();
      },
    });
  }

  private start(): void {
    this.phase = "new";
    this.session.send("start", `eval ${oneWord(this.session.setup)}`, this.report(++this.lastId));
  }

  private restore(): void {
    const { cwd, setup } = this.tracker.complete;
    const folders = [cwd, this.options.cwd, this.options.home].map((folder) => `cd -- ${shellQuote(folder)}`);
    const source = [
      `${folders.join(" || ")}; unset OLDPWD`,
      `__naisys_bin=${shellQuote(this.session.builtins.bin)}`,
      // Functions that were defined with extended patterns parse only with them.
      `shopt -s extglob\n${setup}\n\\builtin shopt -u extglob; \\builtin unset __naisys_bin`,
    ];
    this.phase = "restoring";
    this.session.send(`eval ${oneWord(source.join("\n"))} </dev/null`, this.report(++this.lastId));
  }

  private handle(event: BashEvent): void {
    if (event.type === "died") return this.died(event.status, false);
    if (event.type === "began") {
      if (this.command?.id === event.id) this.command.began = true;
      return;
    }
    const { bin } = this.session.builtins;
    // The EXIT trap reports as 0.
    if (event.id === 0 && this.ready) this.tracker.update(event.snapshot, bin);
    if (event.id !== this.lastId || (this.ready && !this.command)) return;
    if (this.phase === "new") {
      const { leader, terminal } = this.session;
      this.pid = (processInfo(leader) ?? processesByPs(terminal.path, leader)[0])?.foregroundGroup ?? leader;
      this.evalMayBeQuiet = event.status === 0;
      this.tracker.begin(event.snapshot);
      return this.restore();
    }
    // The terminal has gone with the keeper, and the news of that is on its way.
    if (event.status === HUNG_UP && processInfo(this.pid)?.terminal === 0) return;
    this.phase = "ready";
    this.tracker.update(event.snapshot, bin);
    this.finish(event.status);
    this.tidy();
  }

  private finish(status: number): void {
    const { terminal, jobTerminal } = this.session;
    for (const each of this.command?.ownsJobOutput ? [terminal, jobTerminal] : [terminal]) {
      each.drain();
      each.hurry(false);
    }
    terminal.discardInput();
    if (this.command) this.command.status = status;
    this.command = undefined;
  }

  /** Runs while the model thinks. */
  private tidy(): void {
    this.session.sendSoon(quietly("\\__naisys_reset"));
    const bin = shellQuote(this.session.builtins.bin);
    if (this.tracker.lostBuiltins) this.session.send(quietly(`\\builtin export PATH="\${PATH:+$PATH:}"${bin}`));
  }

  private died(status: number, withSession: boolean): void {
    this.finish(status);
    if (this.phase === "new") {
      const said = this.startupOutput.trim() || `it ended with status ${status}`;
      this.failure = new NaisysError(`Could not start bash: ${said}. Check that bash is installed and on the PATH.`);
      return;
    }
    // What was restored is what killed it.
    if (this.phase === "restoring")
      this.tracker = new StateTracker({ cwd: this.state.cwd, setup: "" }, this.options.masker);
    this.restarted = true;
    if (withSession) {
      void this.session.close();
      this.session = this.openSession();
    }
    this.start();
  }
}
