import { foregroundProcesses, HAS_PROC, threadsOf } from "./processes.js";
import { activityOf, fileBehind } from "./syscalls.js";
import type { Modes } from "./terminal.js";

/** The device number of /dev/tty. */
const OWN_TERMINAL = 5 << 8;
/** A program that gives up on the terminal sooner is checking for a key between pieces of work. */
const SHORTEST_WAIT_MS = 250;

export type Reading =
  /** `only`: nothing but input can move it on. `mainly`: or a long timeout. `also`: it has other things to wait for. */
  { terminal: "only" | "mainly" | "also"; pid: number } | { terminal: "no" | "unknown"; pid?: undefined };

/** Asks the kernel whether the programs in the foreground of this shell's terminal are reading it. */
export function whoReads(shell: number): Reading {
  if (!HAS_PROC) return { terminal: "unknown" };
  const foreground = foregroundProcesses(shell);
  let reader: { pid: number; timeoutMs: number; distracted: boolean } | undefined;
  let working = false;
  let unknown = false;

  for (const { pid, terminal, state } of foreground) {
    for (const thread of threadsOf(pid)) {
      const activity = activityOf(thread);
      working ||= activity.kind === "working";
      unknown ||= activity.kind === "unknown" && state === "S";
      if (activity.kind !== "reading") continue;
      const files = activity.descriptors.map((descriptor) => fileBehind(thread, descriptor));
      if (!files.some((file) => file?.isCharacterDevice() && [terminal, OWN_TERMINAL].includes(file.rdev))) continue;
      const hasChildren = files.length > 1 && foreground.some((other) => other.parent === pid);
      const hasPeers = files.some(
        (file) => file?.isSocket() || (file?.isCharacterDevice() && file.rdev === PTY_MASTER),
      );
      if (!reader || reader.distracted)
        reader = {
          pid,
          timeoutMs: activity.timeoutMs,
          distracted: hasChildren || hasPeers || (files.length > 1 && activity.timeoutMs < Infinity),
        };
    }
  }

  if (!reader) return { terminal: unknown && !working ? "unknown" : "no" };
  if (working || reader.distracted || reader.timeoutMs < SHORTEST_WAIT_MS) return { terminal: "also", pid: reader.pid };
  return { terminal: reader.timeoutMs === Infinity ? "only" : "mainly", pid: reader.pid };
}

/** The device number of /dev/ptmx, which a program such as `script` or `sudo` relays. */
const PTY_MASTER = OWN_TERMINAL + 2;

const ESCAPE_SEQUENCES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)|\x1b[ -/]*[0-~]/g;

function lastLine(tail: string): string {
  return (
    tail
      .replace(ESCAPE_SEQUENCES, "")
      .replace(/\r+$/, "")
      .split(/[\r\n]/)
      .at(-1) ?? ""
  );
}

/** Whether output ends as a prompt does, and not as `Working...` or a progress bar. */
export function endsInPrompt(tail: string): boolean {
  return /([:?>$#❯›»➜λ]|(?<!\d ?)%)\s*$|[\])] $|^\.\.\. +$|^[?➜] |\? +[[(]/.test(lastLine(tail));
}

/** For programs that the kernel says nothing of: a prompt with echo or line editing off, or an outright question. */
export function seemsToAsk(tail: string, modes: Modes): boolean {
  if (/[[(]y(es)?\/no?\b.*[\])][\s?:]*$/i.test(lastLine(tail))) return true;
  return endsInPrompt(tail) && !(modes.echo && modes.canonical);
}
