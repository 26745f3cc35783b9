import { existsSync } from "node:fs";
import { UsageError } from "../../base/errors.js";
import { isFolder } from "../../config/files.js";
import { cliEnvironment } from "../environment.js";
import type { JobFlags } from "../run/define.js";

/** `naisys <agent.yaml>` and `naisys <folder>`. */
export async function openTarget(target: string, flags: JobFlags): Promise<void> {
  if (!existsSync(target) && !/[./]/.test(target)) {
    throw new UsageError(
      `${target || "The argument is empty, so it"} is no command, agent file or folder. \`naisys --help\` lists the commands.`,
    );
  }
  if (flags.task === "-") throw new UsageError("--task - needs `naisys run`: here standard input is the keyboard.");
  const environment = cliEnvironment();
  if (isFolder(target)) return (await import("./panes.js")).openPanes(target, environment, flags);
  await (await import("./console.js")).runConsole(target, environment, flags);
}
