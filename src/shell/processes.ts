import { execFileSync } from "node:child_process";
import { closeSync, existsSync, openSync, readdirSync, readSync } from "node:fs";
import { uptime } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";

export interface ProcessInfo {
  pid: number;
  state: string;
  parent: number;
  group: number;
  session: number;
  /** The device number of its terminal. */
  terminal: number;
  /** The group that its terminal listens to. */
  foregroundGroup: number;
  /** It ignores SIGINT and SIGQUIT, as what a script starts with `&` does. */
  detached: boolean;
  /** Hundredths of a second since boot. */
  started: number;
}

export const HAS_PROC = process.platform === "linux";

/** Up to `length` bytes of a file under /proc; undefined where the process has gone or the kernel refuses. */
export function readProc(path: string, length = 2048, position: bigint | null = null): Buffer | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(`/proc/${path}`, "r");
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(fd, buffer, 0, length, position));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export function parseStat(stat: string): ProcessInfo {
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const at = (index: number): number => Number(fields[index]);
  return {
    pid: Number.parseInt(stat),
    state: fields[0] ?? "",
    parent: at(1),
    group: at(2),
    session: at(3),
    terminal: at(4),
    foregroundGroup: at(5),
    detached: (at(30) & 0b110) === 0b110,
    started: at(19),
  };
}

/** Undefined for one that has ended, reaped or not. */
export function processInfo(pid: number): ProcessInfo | undefined {
  const stat = readProc(`${pid}/stat`)?.toString();
  const info = stat ? parseStat(stat) : undefined;
  return info?.state === "Z" && threadsOf(pid).length < 2 ? undefined : info;
}

export function threadsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`);
  } catch {
    return [];
  }
}

export function allProcesses(wanted: (pid: number) => boolean = () => true): ProcessInfo[] {
  const pids = readdirSync("/proc").map(Number);
  return pids.flatMap((pid) => (pid > 0 && wanted(pid) && processInfo(pid)) || []);
}

let comingScan: Promise<ProcessInfo[]> | undefined;

/** One scan serves all who ask before it begins, or stopping a large team would be quadratic. */
function sharedScan(): Promise<ProcessInfo[]> {
  return (comingScan ??= nextTurn().then(() => {
    comingScan = undefined;
    return allProcesses();
  }));
}

/** Where there is no /proc. Its terminal stands in for a process's session, and its id for when it started. */
export function processesByPs(terminalPath: string, session: number): ProcessInfo[] {
  const columns = ["pid", "ppid", "pgid", "tpgid"].flatMap((column) => ["-o", `${column}=`]);
  const lines = ps(["-t", terminalPath.replace("/dev/", ""), ...columns]).split("\n");
  return lines.filter(Boolean).map((line) => {
    const [pid = 0, parent = 0, group = 0, foregroundGroup = 0] = line.trim().split(/\s+/).map(Number);
    return { pid, parent, group, foregroundGroup, session, state: "S", terminal: 0, detached: false, started: 0 };
  });
}

function ps(args: string[]): string {
  try {
    return execFileSync("ps", args, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }).trim();
  } catch {
    return "";
  }
}

/** `roots` and all their descendants among `all`. */
export function withDescendants(roots: ProcessInfo[], all: ProcessInfo[]): ProcessInfo[] {
  const found = new Set(roots);
  for (const { pid } of found) for (const other of all) if (other.parent === pid) found.add(other);
  return [...found];
}

/** The members of a session, and with `descendants` also their children that have left it. */
export async function sessionProcesses(
  session: number,
  terminalPath: string,
  descendants = false,
): Promise<ProcessInfo[]> {
  if (!HAS_PROC) return processesByPs(terminalPath, session);
  const all = await sharedScan();
  const members = all.filter((info) => info.session === session);
  return descendants ? withDescendants(members, all) : members;
}

/** The processes that the terminal of `shell` listens to. It reads only the shell's own tree where it can. */
export function foregroundProcesses(shell: number): ProcessInfo[] {
  const root = processInfo(shell);
  if (!root) return [];
  const inForeground = (info: ProcessInfo): boolean => info.group === root.foregroundGroup;
  if (!existsSync(`/proc/${shell}/task/${shell}/children`)) return allProcesses().filter(inForeground);
  const tree = [root];
  for (const { pid } of tree) {
    const children = threadsOf(pid).map((thread) => readProc(`${thread}/children`, 4000)?.toString() ?? "");
    for (const child of children.join("").split(" ")) {
      const info = child && processInfo(Number(child));
      if (info) tree.push(info);
    }
  }
  return tree.filter(inForeground);
}

export function commandLine(pid: number): string {
  if (!HAS_PROC) return ps(["-o", "command=", "-p", `${pid}`]);
  return readProc(`${pid}/cmdline`)?.toString().replaceAll("\0", " ").trim() ?? "";
}

/** The id that the kernel gave out last. They wrap around. */
export const newestPid = (): number => Number(readProc("loadavg", 128)?.toString().split(" ")[4] ?? 0);

/** Tells the processes that start from now on from those that exist. */
export function markTime(): (info: ProcessInfo) => boolean {
  const ticks = Math.round(uptime() * 100);
  const lastPid = newestPid();
  // Start times are coarse and ids wrap around, so each settles what the other cannot.
  return ({ started, pid }) => (Math.abs(started - ticks) > 1 ? started > ticks : pid > lastPid);
}

/** A process that has ended meanwhile, or belongs to another user, is passed over. */
export function signalAll(pids: number[], ...signals: NodeJS.Signals[]): void {
  for (const signal of signals) {
    // To the kernel, 0 and -1 mean our own group and everyone.
    for (const pid of pids.filter((each) => Math.abs(each) > 1)) {
      try {
        process.kill(pid, signal);
      } catch {}
    }
  }
}

/** A process's id as it sees it itself, which in a sandbox is not the runner's. */
export function innermostPid(pid: number): number {
  return Number(/^NSpid:.*\b(\d+)$/m.exec(readProc(`${pid}/status`, 4000)?.toString() ?? "")?.[1] ?? pid);
}
