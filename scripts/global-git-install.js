import { lstatSync, mkdirSync, readdirSync, realpathSync, renameSync, unlinkSync } from "node:fs";
import { join } from "node:path";

/**
 * In `npm install -g GIT_URL`, npm's inner install inherits `--global`. It moves the real package folder to
 * `.naisys-HASH` and links the temporary clone in its place, so the installed command would vanish with the clone.
 *
 * Putting the folder back races npm's extraction unless the package has `bundleDependencies`, which makes npm wait.
 * That is why package.json bundles one small package.
 */
export function undoLinkToClone(prefix) {
  const modules = join(prefix, "lib/node_modules");
  const installed = join(modules, "naisys");
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(installed) !== realpathSync(".")) return;
  unlinkSync(installed);
  const moved = readdirSync(modules).find((name) => name.startsWith(".naisys-"));
  if (moved) renameSync(join(modules, moved), installed);
  else mkdirSync(installed);
}
