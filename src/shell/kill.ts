import { setTimeout as delay } from "node:timers/promises";
import type { Bash, Command } from "./bash.js";
import { withoutShell } from "./jobs.js";
import { HAS_PROC, type ProcessInfo, processInfo, signalAll, withDescendants } from "./processes.js";

/** Each signal, and how long programs get to act on it. */
const STEPS = [
  ["SIGINT", 1000],
  ["SIGTERM", 1000],
  ["SIGKILL", 500],
] as const;
const CHECK_MS = 20;
/** Bash reads a command at once, unless a prompt hook or a trap is holding it up. */
const BEGIN_MS = 2000;

/** What the command started: not bash, the processes above it, earlier jobs or their children. */
async function startedBy(command: Command, bash: Bash): Promise<ProcessInfo[]> {
  const all = await bash.session.processes(true);
  const shell = all.find(({ pid }) => pid === bash.pid);
  const others = withoutShell(all, bash);
  // A job that `fg` brought back is the command now.
  const inForeground = ({ group }: ProcessInfo): boolean => group === shell?.foregroundGroup && group !== bash.pid;
  if (!HAS_PROC) return withDescendants(others.filter(inForeground), others);

  const earlier = others.filter((info) => !command.isNew(info) && !inForeground(info));
  const earlierGroups = new Set(earlier.map(({ group }) => group).filter((group) => group !== bash.pid));
  const spared = new Set(
    withDescendants([...earlier, ...others.filter(({ group }) => earlierGroups.has(group))], others),
  );
  return others.filter((info) => !spared.has(info));
}

/** Ends a command and all that it started. Bash itself goes only if it is what will not stop. */
export async function killCommand(command: Command, bash: Bash): Promise<void> {
  const { pid: shell } = bash;
  const running = (): boolean => command.status === undefined;
  for (let waited = 0; waited < BEGIN_MS && running() && !command.began; waited += CHECK_MS) await delay(CHECK_MS);
  // Remembered, as a child in a session of its own cannot be traced once its parent has died.
  const known = new Map<number, number>();
  const targets = async (): Promise<number[]> => {
    const found = await startedBy(command, bash);
    if (!HAS_PROC) known.clear();
    if (bash.ready && bash.pid === shell) for (const { pid, started } of found) known.set(pid, started);
    if (HAS_PROC) for (const [pid, started] of known) if (processInfo(pid)?.started !== started) known.delete(pid);
    return [...known.keys()];
  };

  for (const [signal, graceMs] of STEPS) {
    const pids = await targets();
    // Bash first, so that its trap abandons the rest of the command. SIGINT is for one that has lost the trap.
    if (running()) signalAll([shell], "SIGURG");
    if (running() && signal !== "SIGINT") signalAll([shell], "SIGINT");
    signalAll(pids, signal, "SIGCONT");
    for (const end = performance.now() + graceMs; performance.now() < end; ) {
      await delay(CHECK_MS);
      const left = await targets();
      if (!running() && left.length === 0) return;
      if (signal === "SIGKILL") signalAll(left, signal);
      if (left.length === 0) bash.askAgain();
      // The first may have come just before the command's start.
      if (running()) signalAll([shell], "SIGURG");
    }
  }
  const left = await targets();
  if (running()) signalAll([shell, ...left], "SIGKILL");
}
