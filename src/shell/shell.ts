import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { oneLine } from "../base/text.js";
import { Alarm } from "./alarm.js";
import { Bash, type Command, HUNG_UP } from "./bash.js";
import { Display } from "./display.js";
import { listJobs } from "./jobs.js";
import { inPieces, lineToType, parseKeys } from "./keys.js";
import { killCommand } from "./kill.js";
import { processInfo } from "./processes.js";
import { removeFolder } from "./system.js";
import type { Outcome, RunOptions, Shell, ShellOptions, ShellResult, ShellState } from "./types.js";
import { whoReads } from "./waiting.js";
import { type Asker, type Limits, watch } from "./watch.js";

const LONGEST_BARE_WAIT_SECONDS = 300;
const WAIT = /^wait(?:\s+(\d*\.?\d+)\s*s?)?$/;
/** Programs wait for what follows an Escape before they take it for a key of its own: vim for 100 ms. */
const AFTER_ESCAPE_MS = 130;
/** Unless it is needed sooner, bash starts while the model thinks, and not on the way to the first request. */
const START_AFTER_MS = 100;

/** The command that has not been reported as ended. */
interface Current {
  command: Command;
  startedAt: number;
  bareWaits: number;
  /** As of the last result. */
  asker?: Asker;
  echoWasOff?: Promise<boolean>;
}

class BashShell implements Shell {
  private readonly alarm = new Alarm();
  private readonly display: Display;
  private readonly initial: ShellState;
  private readonly starter: NodeJS.Timeout;
  private started?: Bash;
  private current?: Current;
  private closing?: Promise<void>;

  constructor(private readonly options: ShellOptions) {
    this.display = new Display(options, (bytes) => this.running && this.bash.session.terminal.type(bytes));
    this.initial = options.restore ?? { cwd: options.cwd, setup: "" };
    // If it fails, the first command tries again and reports why.
    this.starter = setTimeout(() => void this.until(() => this.bash.ready).catch(() => {}), START_AFTER_MS);
  }

  private get bash(): Bash {
    return (this.started ??= new Bash(this.options, this.initial, {
      output: (chunk, from) => (from === "command" ? this.display.write(chunk) : this.display.writeBackground(chunk)),
      change: () => this.alarm.ring(),
    }));
  }

  get busy(): boolean {
    return this.current !== undefined;
  }

  get state(): ShellState {
    return this.started?.state ?? this.initial;
  }

  private get running(): boolean {
    return this.current !== undefined && this.current.command.status === undefined;
  }

  async run(text: string, options: RunOptions = {}): Promise<ShellResult> {
    if (this.busy) throw new Error("A command is still running.");
    await this.until(() => this.bash.ready);
    if (this.closing) throw new Error("The shell is closed.");
    if (text.includes("\0")) {
      const output = "Not run: a command cannot hold a NUL byte. To write one, use printf '\\0'.";
      return { outcome: { state: "exited", status: 2 }, output };
    }
    if (options.signal?.aborted) return { outcome: { state: "exited", status: 130 }, output: "" };
    this.display.noteInput();
    this.current = { command: this.bash.run(text), startedAt: performance.now(), bareWaits: 0 };
    return this.follow(this.current, options);
  }

  async reply(text: string, options: RunOptions = {}): Promise<ShellResult> {
    const { current } = this;
    if (!current) throw new Error("No command is running.");
    const request = text.trim();
    if (request === "kill") return this.follow(current, { ...options, signal: AbortSignal.abort() });
    const wait = WAIT.exec(request);
    if (!wait) return this.type(current, text, options);
    const backedOff = (): number => {
      const first = this.options.commandTimeoutSeconds;
      return Math.min(Math.max(first, 1) * 2 ** ++current.bareWaits, Math.max(first, LONGEST_BARE_WAIT_SECONDS));
    };
    const timeoutSeconds = wait[1] ? Number(wait[1]) : (options.timeoutSeconds ?? backedOff());
    return this.follow(current, { ...options, timeoutSeconds }, { promptIsKnown: current.asker !== undefined });
  }

  async hidesInput(): Promise<boolean> {
    if (await this.current?.echoWasOff) return true;
    return this.running && !(await this.bash.session.terminal.modes()).echo;
  }

  async jobs(): Promise<string[]> {
    await this.until(() => this.bash.ready);
    if (this.closing) return [];
    const { masker } = this.options;
    return (await listJobs(this.bash)).map(({ pid, command }) => `${oneLine(masker.mask(command), 200)} (pid ${pid})`);
  }

  close(): Promise<void> {
    clearTimeout(this.starter);
    return (this.closing ??= Promise.resolve(this.started?.session.close()).then(() => {
      if (this.current) this.current.command.status ??= HUNG_UP;
      this.alarm.ring();
      this.display.close();
      removeFolder(this.options.spillFolder);
    }));
  }

  private async until(condition: () => boolean): Promise<void> {
    while (!this.closing && !condition()) {
      if (this.bash.failure) throw this.bash.failure;
      await this.alarm.sleep();
    }
  }

  private async type(current: Current, text: string, options: RunOptions): Promise<ShellResult> {
    const { terminal } = this.bash.session;
    const keys = /^\s*keys\s+(\S[^]*)/.exec(text)?.[1];
    const { applicationKeys, takesPaste, fullScreen } = this.display.foreground;
    const strokes = keys ? parseKeys(keys, applicationKeys) : lineToType(text, takesPaste && !fullScreen);
    const typed = strokes
      .flatMap(({ bytes, literal }) => (literal ? bytes.split("\r") : []))
      .map((piece) => piece.trim())
      .filter(Boolean);
    const modes = await terminal.modes();
    await nextTurn();

    if (!this.running || this.askerHasGone(current)) {
      const hidden = typed.length > 0 && (await current.echoWasOff);
      return { ...(await this.follow(current, options)), unsent: true, ...(hidden && { hiddenInput: true }) };
    }

    this.display.noteInput();
    for (const { bytes } of strokes) {
      if (this.running) terminal.type(modes.canonical ? inPieces(bytes) : bytes);
      if (bytes === "\x1b") await delay(AFTER_ESCAPE_MS);
    }
    current.bareWaits = 0;
    const editingLine = current.asker !== undefined && strokes.every(({ bytes }) => !/[\r\n\x03\x04]/.test(bytes));
    const result = await this.follow(current, options, { editingLine });
    // A line editor turns echo off and shows the text itself.
    const shown = !modes.canonical && typed.every((piece) => result.output.includes(piece));
    return modes.echo || shown || typed.length === 0 ? result : { ...result, hiddenInput: true };
  }

  /** The next program in the command, which may be a shell, must not get what was meant for this one. */
  private askerHasGone({ asker }: Current): boolean {
    if (asker?.pid === undefined) return false;
    return !processInfo(asker.pid) || (whoReads(this.bash.pid).pid ?? asker.pid) !== asker.pid;
  }

  private async follow(current: Current, options: RunOptions, hints: Partial<Limits> = {}): Promise<ShellResult> {
    const { bash, display, alarm } = this;
    const { command } = current;
    const { signal, timeoutSeconds = this.options.commandTimeoutSeconds } = options;
    const wake = (): void => alarm.ring();
    signal?.addEventListener("abort", wake);
    current.asker = await watch(
      { bash, command, display, alarm },
      { timeoutMs: timeoutSeconds * 1000, signal, ...hints },
    );
    signal?.removeEventListener("abort", wake);
    if (signal?.aborted && this.running && !this.closing) {
      await killCommand(command, bash);
      await this.until(() => !this.running);
    }
    if (this.closing) return { outcome: { state: "exited", status: command.status ?? HUNG_UP }, output: "" };

    const outcome = this.outcomeOf(current);
    const ended = outcome.state === "exited";
    if (ended) this.current = undefined;
    else current.echoWasOff = bash.session.terminal.modes().then(({ echo }) => !echo);
    const tokenMax = options.outputTokenMax ?? this.options.outputTokenMax;
    return { outcome, ...(await display.take(tokenMax, ended, options.keepBackground)) };
  }

  private outcomeOf({ command: { status }, asker, startedAt }: Current): Outcome {
    if (status !== undefined) {
      const { restarted } = this.bash;
      this.bash.restarted = false;
      return { state: "exited", status, ...(restarted && { restarted }) };
    }
    if (asker) return { state: "waiting" };
    return { state: "running", seconds: Math.round((performance.now() - startedAt) / 100) / 10 };
  }
}

/** Resolves before bash has started; the first `run` waits for it. */
export async function startShell(options: ShellOptions): Promise<Shell> {
  removeFolder(options.spillFolder);
  return new BashShell(options);
}
