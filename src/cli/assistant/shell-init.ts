import { homedir } from "node:os";
import { basename } from "node:path";
import { installHooks, uninstallHooks } from "../../assistant/hooks/install.js";
import { hookScript, shellNamed } from "../../assistant/hooks/script.js";

export interface ShellInitOptions {
  install?: boolean;
  uninstall?: boolean;
}

export function shellInit(name: string | undefined, { install, uninstall }: ShellInitOptions): void {
  const shell = shellNamed(basename(name ?? process.env.SHELL ?? ""));
  const folders = { home: homedir(), variables: process.env };
  if (install) {
    console.log(`${installHooks(shell, folders)} now loads the hooks. They work in the next ${shell} that you start.`);
  } else if (uninstall) {
    const rcFile = uninstallHooks(shell, folders);
    console.log(rcFile ? `${rcFile} no longer loads the hooks.` : `The hooks were not installed for ${shell}.`);
  } else {
    process.stdout.write(hookScript(shell));
  }
}
