import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";

/** For our own helpers, which run outside the sandbox. A user's PATH may start with a folder that agents can write. */
export const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

/** Also when a command has taken away the permissions of something in it. */
export function removeFolder(folder: string): void {
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    remove();
  } catch {
    execFileSync("chmod", ["-R", "u+rwX", folder], { env: { PATH: SYSTEM_PATH } });
    remove();
  }
}
