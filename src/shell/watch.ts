import type { Alarm } from "./alarm.js";
import type { Bash, Command } from "./bash.js";
import type { Display } from "./display.js";
import { signalAll } from "./processes.js";
import { activityOf, fileBehind } from "./syscalls.js";
import { endsInPrompt, endsInQuestion, seemsToAsk, whoReads } from "./waiting.js";

/** Output must pause this long, and the program be found waiting twice this far apart. */
const QUIET_MS = 15;
const SLOWEST_CHECK_MS = 50;
/** The silence needed where the kernel will not say what a program is doing. */
const GUESS_AFTER_MS = 500;
const LOST_AFTER_MS = 300;

export interface Watched {
  bash: Bash;
  command: Command;
  display: Display;
  alarm: Alarm;
}

export interface Limits {
  timeoutMs: number;
  signal?: AbortSignal;
  /** The model knows of the present prompt, so only a new one is news, unless nothing else can happen. */
  promptIsKnown?: boolean;
  /** Keys went to a prompt without Enter, so it stands until the program ends the line. */
  editingLine?: boolean;
}

/** A program that waits for input. Its id is unknown where the kernel will not say. */
export interface Asker {
  pid?: number;
  /** Nothing but input can move it on. */
  stuck?: boolean;
}

/** Returns when the command ends, the time is up or the signal aborts; or, with the asker, when it waits for input. */
export async function watch(
  watched: Watched,
  { timeoutMs, signal, promptIsKnown, editingLine }: Limits,
): Promise<Asker | undefined> {
  const { bash, command, display, alarm } = watched;
  const findAsker = askerFinder(watched, editingLine);
  const revive = reviver(bash);
  const start = performance.now();
  let suspect: { pid?: number; since: number } | undefined;

  for (let left = timeoutMs; command.status === undefined && !signal?.aborted; ) {
    const before = performance.now();
    if (bash.session.builtins.holdsForeground) {
      await alarm.sleep();
      continue;
    }
    const patience = suspect ? QUIET_MS : Math.max(QUIET_MS, (before - Math.max(start, display.lastActive)) / 4);
    await alarm.sleep(Math.max(0, Math.min(patience, SLOWEST_CHECK_MS, left)));
    if (command.status !== undefined) break;

    const now = performance.now();
    const quiet = command.began && now - display.lastActive >= QUIET_MS && !bash.session.terminal.typing;
    const asker = quiet ? await findAsker() : undefined;
    if (!asker) suspect = undefined;
    else if (!suspect || suspect.pid !== asker.pid || suspect.since < display.lastActive)
      suspect = { pid: asker.pid, since: now };
    if (!asker && now - display.lastActive > LOST_AFTER_MS) revive();
    left -= performance.now() - before;

    if (asker && suspect && now - suspect.since >= QUIET_MS - 2) {
      bash.session.terminal.drain();
      const isNews = !promptIsKnown || asker.stuck || display.lastActive > start || left <= 0;
      if (isNews && display.lastActive < suspect.since) return asker;
    }
    if (left <= 0 && (!suspect || left < -4 * QUIET_MS)) break;
  }
  return undefined;
}

function askerFinder({ bash, display }: Watched, editingLine = false): () => Promise<Asker | undefined> {
  let guess: { at: number; asks: boolean } | undefined;
  return async () => {
    const { terminal, pid } = whoReads(bash.pid);
    const { fullScreen } = display.foreground;
    if (terminal === "only" || terminal === "mainly") return { pid, stuck: terminal === "only" };
    if (terminal === "timed" && (display.cursorHidden || endsInQuestion(display.tail))) return { pid };
    if (terminal === "timed" || terminal === "also") {
      const stillOnLine = editingLine && !display.tail.includes("\n");
      return fullScreen || stillOnLine || endsInPrompt(display.tail) ? { pid } : undefined;
    }
    // A full-screen program that sits idle, as tmux does, has handed the terminal to its server.
    const mayGuess = terminal === "unknown" || (terminal === "idle" && fullScreen);
    if (!mayGuess || performance.now() - display.lastActive < GUESS_AFTER_MS) return undefined;
    if (guess?.at !== display.lastActive) {
      const { lastActive: at, tail } = display;
      const modes = await bash.session.terminal.modes();
      guess = { at, asks: fullScreen ? !modes.canonical : seemsToAsk(tail, modes) };
    }
    return guess.asks ? {} : undefined;
  };
}

/** For a bash that waits for its next command without having reported: asks again, and then replaces it. */
function reviver(bash: Bash): () => void {
  let idleChecks = 0;
  return () => {
    const thread = `${bash.pid}/task/${bash.pid}`;
    const activity = activityOf(thread);
    const input = activity.kind === "reading" && activity.descriptors.join() === "0" && fileBehind(thread, 0);
    idleChecks = input && bash.session.carriesCommands(input) ? idleChecks + 1 : 0;
    if (idleChecks === 2) bash.askAgain();
    if (idleChecks === 10) signalAll([bash.pid], "SIGKILL");
  };
}
