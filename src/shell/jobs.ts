import { statSync } from "node:fs";
import type { Bash } from "./bash.js";
import { allProcesses, commandLine, HAS_PROC, innermostPid, newestPid, type ProcessInfo } from "./processes.js";
import { fileBehind } from "./syscalls.js";

/** Without bash, the processes above it and the session's own helpers. */
export function withoutShell(all: ProcessInfo[], { session, pid: shell }: Bash): ProcessInfo[] {
  const ours = new Set(all.filter(({ group }) => group === session.leader));
  const find = (wanted: number): ProcessInfo | undefined => all.find(({ pid }) => pid === wanted);
  for (let info = find(shell); info; info = find(info.parent)) ours.add(info);
  return all.filter((info) => !ours.has(info));
}

/** The first process of each background job. */
export async function listJobs(bash: Bash): Promise<{ pid: number; command: string }[]> {
  const all = await bash.session.processes();
  const members = withoutShell(all, bash).filter(({ group }) => group !== all[0]?.foregroundGroup);
  return members
    .filter(({ parent }) => !members.some(({ pid }) => pid === parent))
    .map(({ pid }) => ({ pid: innermostPid(pid), command: commandLine(pid) }));
}

/** Finds what earlier commands left printing to the shell's terminals, in the session or as a daemon. */
export class Printers {
  private seenUpTo = newestPid();
  private known = new Set<number>();

  /** Whether the main terminal has such a job and the second has none. */
  onMainOnly(bash: Bash): boolean {
    if (!HAS_PROC) return false;
    const { terminal, jobTerminal } = bash.session;
    const [onMain, onSecond] = [printsTo(terminal.path), printsTo(jobTerminal.path)];
    const [from, to] = [this.seenUpTo, (this.seenUpTo = newestPid())];
    // Only new processes are looked at, so the cost does not grow with what else the machine runs.
    const isNew = (pid: number): boolean => (from <= to ? pid > from && pid <= to : pid > from || pid <= to);
    const found = allProcesses((pid) => isNew(pid) || this.known.has(pid)).filter(
      (info) => info.pid === bash.pid || onMain(info) || onSecond(info),
    );
    this.known = new Set(found.map(({ pid }) => pid));
    const jobs = withoutShell(found, bash);
    return jobs.some(onMain) && !jobs.some(onSecond);
  }
}

function printsTo(terminalPath: string): (info: ProcessInfo) => boolean {
  const { dev, ino } = statSync(terminalPath);
  return ({ pid }) =>
    [1, 2].map((descriptor) => fileBehind(`${pid}`, descriptor)).some((file) => file?.ino === ino && file.dev === dev);
}
