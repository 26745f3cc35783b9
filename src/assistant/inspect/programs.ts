import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { stat } from "node:fs/promises";
import { delimiter, isAbsolute, join } from "node:path";
import type { Variables } from "../../base/variables.js";
import { permits } from "./files.js";

const TIMEOUT_MS = 3000;

/** Relative entries of PATH are passed over: the current folder may be a stranger's. */
export async function findProgram(name: string, { PATH = "" }: Variables): Promise<string | undefined> {
  for (const folder of PATH.split(delimiter).filter(isAbsolute)) {
    const path = join(folder, name);
    if ((await permits(path, constants.X_OK)) && (await stat(path)).isFile()) return path;
  }
  return undefined;
}

/** What an installed program prints; empty if it is absent or fails. No argument may come from a model. */
export async function outputOf(name: string, args: string[], variables: Variables): Promise<string> {
  const program = await findProgram(name, variables);
  if (!program) return "";
  // Outside any project, whose settings could make a version manager fetch or run something.
  const options = { cwd: "/", env: variables, timeout: TIMEOUT_MS, killSignal: "SIGKILL" } as const;
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      resolve(error ? "" : (stdout || stderr).trim()),
    ).stdin?.end();
  });
}
