import { readFileSync } from "node:fs";

/** Absent when the process is gone, or the system has no /proc. */
export function processStatus(pid: number): { session: number; terminal: number } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [, , , session, terminal] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { session: Number(session), terminal: Number(terminal) };
  } catch {
    return undefined;
  }
}

/** Variables outlive their terminal: an editor started from one hands them on to terminals of its own. */
export function sharesTerminal(pid: number): boolean {
  return processStatus(pid)?.terminal === processStatus(process.pid)?.terminal;
}
