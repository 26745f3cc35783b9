import { execFile } from "node:child_process";
import { findProgram } from "../../base/programs.js";
import type { Variables } from "../../base/variables.js";

const TIMEOUT_MS = 3000;

/** What an installed program prints; empty if it is absent or fails. No argument may come from a model. */
export async function outputOf(name: string, args: string[], variables: Variables): Promise<string> {
  const program = findProgram(name, variables.PATH);
  if (!program) return "";
  // Outside any project, whose settings could make a version manager fetch or run something.
  const options = { cwd: "/", env: variables, timeout: TIMEOUT_MS, killSignal: "SIGKILL" } as const;
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      resolve(error ? "" : (stdout || stderr).trim()),
    ).stdin?.end();
  });
}
