import type { Bash } from "./bash.js";
import { commandLine, innermostPid } from "./processes.js";

const QUOTED = /\\.|'[^'\n]*'|"(?:[^"\\\n]|\\.)*"|(?<!\S)#.*/g;
const BACKGROUND_OPERATOR = /(?<![&|<>;])&(?![&>])/;
/** What usually follows the start of a job. None of it minds which terminal its output goes to. */
const FOLLOW_UP =
  /^\s*(\w+=\S*\s*$|[)}\s]*$|(sleep|echo|printf|disown|jobs|ps|curl|wget|cat|head|tail|grep|ls|done)\b)/;

/**
 * Whether the point of a command is to leave a job running. Such a command prints to a second terminal. That would
 * upset a full-screen program or a nested shell, so a doubtful command does not count.
 */
export function startsJob(command: string): boolean {
  if (!command.includes("&")) return false;
  const [, ...afterJobs] = command.replace(QUOTED, "_").split(BACKGROUND_OPERATOR);
  const rest = afterJobs.at(-1)?.split(/[;\n|]|&&/);
  return rest?.every((part) => FOLLOW_UP.test(part)) ?? false;
}

/** Whether a command is there to see earlier jobs through, which makes their output its own. */
export function followsJob(command: string): boolean {
  return /^\s*(fg|wait)(\s|;|$)/.test(command);
}

/** The first process of each background job. */
export function listJobs({ session, pid: shell }: Bash): { pid: number; command: string }[] {
  const all = session.processes();
  const { parent: keeper, foregroundGroup } = all.find(({ pid }) => pid === shell) ?? {};
  const members = all.filter(
    ({ pid, group }) => ![shell, keeper].includes(pid) && ![session.leader, foregroundGroup].includes(group),
  );
  return members
    .filter(({ parent }) => !members.some(({ pid }) => pid === parent))
    .map(({ pid }) => ({ pid: innermostPid(pid), command: commandLine(pid) }));
}
