import { basename } from "node:path";
import { shellNamed } from "../../assistant/hooks/script.js";
import { runRecordedShell } from "../../assistant/terminal/recorded-shell.js";
import { UsageError } from "../../base/errors.js";
import { findProgram } from "../../base/programs.js";

export async function recordedShell(program: string = process.env.SHELL || "bash"): Promise<void> {
  const shell = shellNamed(basename(program));
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new UsageError("naisys shell needs a terminal. In a script, pipe output to naisys ask.");
  }
  if (!program.includes("/") && !findProgram(program, process.env.PATH)) {
    throw new UsageError(`${program} is not on the PATH. Install it, or name another shell.`);
  }
  process.exitCode = await runRecordedShell(shell, program, process.env);
}
