import { statSync } from "node:fs";
import type { Bash } from "./bash.js";
import { allProcesses, commandLine, HAS_PROC, innermostPid, type ProcessInfo } from "./processes.js";
import { fileBehind } from "./syscalls.js";

/** Without bash, the processes above it and the session's own helpers. */
export function withoutShell(all: ProcessInfo[], { session, pid: shell }: Bash): ProcessInfo[] {
  const ours = new Set(all.filter(({ group }) => group === session.leader));
  const find = (wanted: number): ProcessInfo | undefined => all.find(({ pid }) => pid === wanted);
  for (let info = find(shell); info; info = find(info.parent)) ours.add(info);
  return all.filter((info) => !ours.has(info));
}

/** The first process of each background job. */
export function listJobs(bash: Bash): { pid: number; command: string }[] {
  const all = bash.session.processes();
  const members = withoutShell(all, bash).filter(({ group }) => group !== all[0]?.foregroundGroup);
  return members
    .filter(({ parent }) => !members.some(({ pid }) => pid === parent))
    .map(({ pid }) => ({ pid: innermostPid(pid), command: commandLine(pid) }));
}

/** Whether something that an earlier command left running, in the session or as a daemon, prints to this terminal. */
export function hasJobOn(terminalPath: string, bash: Bash): boolean {
  if (!HAS_PROC) return false;
  const { dev, ino } = statSync(terminalPath);
  return withoutShell(allProcesses(), bash).some(({ pid }) =>
    [1, 2].map((descriptor) => fileBehind(`${pid}`, descriptor)).some((file) => file?.ino === ino && file.dev === dev),
  );
}
