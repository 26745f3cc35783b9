import { foregroundProcesses, HAS_PROC, type ProcessInfo, threadsOf } from "./processes.js";
import { type Activity, activityOf, fileBehind } from "./syscalls.js";
import type { Modes } from "./terminal.js";

/** The device number of /dev/tty. */
const OWN_TERMINAL = 5 << 8;
/** That of /dev/ptmx, which a program such as `script` or `sudo` relays. */
const PTY_MASTER = OWN_TERMINAL + 2;
/** A program that gives up on the terminal sooner is checking for a key between pieces of work. */
const SHORTEST_WAIT_MS = 250;

export type Reading =
  /**
   * `only`: nothing but input can move it on. `mainly`: or giving up. `timed`: or a timer of its event loop, which
   * may be its work or mere housekeeping. `also`: it has other things to do or wait for.
   * `idle`: none reads it and none works. `unknown`: the kernel will not say.
   */
  | { terminal: "only" | "mainly" | "timed" | "also"; pid: number }
  | { terminal: "no" | "idle" | "unknown"; pid?: undefined };

interface Reader {
  pid: number;
  timeoutMs: number;
  /** It waits for something besides the terminal, such as a child or the network. */
  distracted: boolean;
  inEventLoop: boolean;
}

function findReader(info: ProcessInfo, activities: Map<string, Activity>, hasChildren: boolean): Reader | undefined {
  const mainThread = `${info.pid}/task/${info.pid}`;
  for (const [thread, activity] of activities) {
    if (activity.kind !== "reading") continue;
    const { descriptors, timeoutMs } = activity;
    const files = descriptors.map((descriptor) => fileBehind(thread, descriptor));
    const devices = files.map((file) => file?.isCharacterDevice() && file.rdev);
    if (!devices.includes(info.terminal) && !devices.includes(OWN_TERMINAL)) continue;
    // An event loop always watches a few descriptors of its own, so those alone say nothing.
    const hasPeers = hasChildren || devices.includes(PTY_MASTER) || files.some((file) => file?.isSocket());
    const onTheSide = thread !== mainThread && activities.get(mainThread)?.kind !== "parked";
    const inEventLoop = files.length > 1;
    return { pid: info.pid, timeoutMs, inEventLoop, distracted: onTheSide || (inEventLoop && hasPeers) };
  }
  return undefined;
}

/** Asks the kernel whether the programs in the foreground of this shell's terminal are reading it. */
export function whoReads(shell: number): Reading {
  if (!HAS_PROC) return { terminal: "unknown" };
  const foreground = foregroundProcesses(shell);
  const readers: Reader[] = [];
  const kinds = new Set<Activity["kind"]>();
  for (const info of foreground) {
    const activities = new Map(threadsOf(info.pid).map((thread) => [thread, activityOf(thread)]));
    for (const { kind } of activities.values()) kinds.add(kind === "unknown" && info.state !== "S" ? "working" : kind);
    const reader = findReader(
      info,
      activities,
      foreground.some(({ parent }) => parent === info.pid),
    );
    if (reader) readers.push(reader);
  }

  const reader = readers.find(({ distracted }) => !distracted) ?? readers[0];
  if (!reader && kinds.has("working")) return { terminal: "no" };
  if (!reader) return { terminal: kinds.has("unknown") ? "unknown" : "idle" };
  const { pid, distracted, timeoutMs, inEventLoop } = reader;
  if (distracted || kinds.has("working") || timeoutMs < SHORTEST_WAIT_MS) return { terminal: "also", pid };
  if (timeoutMs === Infinity) return { terminal: "only", pid };
  return { terminal: inEventLoop ? "timed" : "mainly", pid };
}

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

const YES_OR_NO = /[[(]y(es)?\/no?\b.*[\])][\s?:]*$/i;
const PROMPTS = [
  YES_OR_NO,
  /[:?$❯›»λ]\s*$/,
  /[>#] $|(?<![=#>-])[>#]$/, // but not a progress bar
  /(?<!\d ?)% $/,
  /^\(\w+\) $/, // debuggers
  /^\.\.\. +$/, // Python's further lines
  /^[?➜] |\? +[[(]/,
];

/** Whether output ends as a prompt does, and not as `Working...` or a progress bar. */
export function endsInPrompt(tail: string): boolean {
  const line = lastLine(tail);
  return PROMPTS.some((prompt) => prompt.test(line));
}

/** Whether output ends in a question that has a line to itself. */
export function endsInQuestion(tail: string): boolean {
  return /[?:]$|\b(enter|press|type|choose)\b/i.test(lastLine(tail.replace(ESCAPE_SEQUENCES, "").trimEnd()));
}

/** For programs that the kernel says nothing of: a prompt with echo or line editing off, or an outright question. */
export function seemsToAsk(tail: string, modes: Modes): boolean {
  return YES_OR_NO.test(lastLine(tail)) || (endsInPrompt(tail) && !(modes.echo && modes.canonical));
}
