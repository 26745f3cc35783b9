import type { EndStatus } from "../../agent/events.js";
import { EXIT_CODES, NaisysError } from "../../base/errors.js";
import { printable } from "../../base/text.js";
import { isFolder } from "../../config/files.js";
import { paletteFor } from "../../report/palette.js";
import { runTarget } from "../../team/run-target.js";
import { cliEnvironment } from "../environment.js";
import { catchTermination } from "../signals.js";
import { readTask } from "../stdio.js";
import type { RunFlags } from "./define.js";
import { printJson, progressPrinter } from "./progress.js";

const EXIT_CODE_OF: Record<Exclude<EndStatus, "stopped">, number> = {
  completed: EXIT_CODES.completed,
  failed: EXIT_CODES.failed,
  "spend-limit": EXIT_CODES.spendLimit,
  "turn-limit": EXIT_CODES.runLimit,
  "time-limit": EXIT_CODES.runLimit,
  stuck: EXIT_CODES.stuck,
};

/** `naisys run`. */
export async function run(target: string, flags: RunFlags): Promise<void> {
  const environment = cliEnvironment();
  const task = await readTask(flags.task);
  const termination = catchTermination();
  const paint = paletteFor(process.stderr);
  const terminal = process.stdin.isTTY ? new (await import("../console/approval.js")).AskingTerminal() : undefined;

  const { status, result, refusal } = await runTarget(target, {
    ...flags,
    task,
    timeoutSeconds: flags.timeout,
    environment,
    signal: termination.signal,
    onEvent: flags.json ? printJson : progressPrinter(isFolder(target), process.stderr, terminal?.print),
    onStoreNotice: (text) => process.stderr.write(`${paint.error(text)}\n`),
    approve: terminal?.approve,
  });

  if (!flags.json && status === "completed") {
    process.stdout.write(`${process.stdout.isTTY ? printable(result) : result}\n`);
  }
  if (refusal instanceof NaisysError) process.exitCode = refusal.exitCode;
  else process.exitCode = status === "stopped" ? termination.exitCode() : EXIT_CODE_OF[status];
}
