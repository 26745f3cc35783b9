import { spawnSync } from "node:child_process";

/** Whether bash would ask for another line: inside a heredoc, a quote or a block, or after a backslash. Nothing runs. */
export function isUnfinished(command: string): boolean {
  const env = { PATH: process.env.PATH, LC_ALL: "C" };
  const { stderr } = spawnSync("bash", ["--norc", "-n"], { input: `${command}\n`, env, encoding: "utf8" });
  return /unexpected (end of file|EOF)|delimited by end-of-file/.test(stderr) || /(?<!\\)(\\\\)*\\$/.test(command);
}
