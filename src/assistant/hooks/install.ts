import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, UsageError } from "../../base/errors.js";
import type { Variables } from "../../base/variables.js";
import { hookScript, quoteFor, type ShellName } from "./script.js";

const MARK = "# added by naisys shell-init";
const MARKED_LINE = new RegExp(`^.*${MARK}\\r?(\\n|$)`, "gm");

export interface UserFolders {
  home: string;
  variables: Variables;
}

function filesOf(shell: ShellName, { home, variables }: UserFolders): { rcFile: string; hookFile: string } {
  const config = variables.XDG_CONFIG_HOME || join(home, ".config");
  const rcFiles = {
    bash: join(home, ".bashrc"),
    zsh: join(variables.ZDOTDIR || home, ".zshrc"),
    fish: join(config, "fish/config.fish"),
  };
  return { rcFile: rcFiles[shell], hookFile: join(config, `naisys/hooks.${shell}`) };
}

/** As latin1, every byte of the user's file survives the round trip. */
const readBytes = (file: string): string => (existsSync(file) ? readFileSync(file, "latin1") : "");

/** Writes the static file, and adds the line that sources it. Returns the rc file. */
export function installHooks(shell: ShellName, folders: UserFolders): string {
  const { rcFile, hookFile } = filesOf(shell, folders);
  for (const file of [hookFile, rcFile]) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(hookFile, hookScript(shell), { mode: 0o600 });

  const path = quoteFor(shell, hookFile);
  const line = `test ! -r ${path} || source ${path} ${MARK}\n`;
  const before = readBytes(rcFile);
  const lineBytes = Buffer.from(line).toString("latin1");
  if (before.includes(lineBytes)) return rcFile;
  try {
    // In place, as an rc file is often a link into a repository of dotfiles.
    if (before.includes(MARK)) writeFileSync(rcFile, before.replace(MARKED_LINE, ""), "latin1");
    appendFileSync(rcFile, /(^|\n)$/.test(readBytes(rcFile)) ? line : `\n${line}`, { mode: 0o600 });
  } catch (error) {
    throw new UsageError(`Cannot change ${rcFile} (${messageOf(error)}). Add this line to it yourself:\n${line}`);
  }
  return rcFile;
}

/** Returns the rc file, if it had the line. */
export function uninstallHooks(shell: ShellName, folders: UserFolders): string | undefined {
  const { rcFile, hookFile } = filesOf(shell, folders);
  rmSync(hookFile, { force: true });
  const before = readBytes(rcFile);
  const after = before.replace(MARKED_LINE, "");
  if (after === before) return undefined;
  writeFileSync(rcFile, after, "latin1");
  return rcFile;
}
