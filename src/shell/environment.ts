import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ShellOptions } from "./types.js";

const PAGERS = ["PAGER", "GIT_PAGER", "MANPAGER", "SYSTEMD_PAGER", "GH_PAGER", "AWS_PAGER", "PSQL_PAGER", "BAT_PAGER"];
const EDITORS = ["EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR"];

/** The variables of any program that runs as the agent, in its shell or beside it. */
export function agentVariables(variables: ShellOptions["variables"], home: string): Record<string, string> {
  return {
    LANG: "C.UTF-8",
    PATH: "/usr/local/bin:/usr/bin:/bin",
    ...variables,
    ...Object.fromEntries(PAGERS.map((name) => [name, "cat"])),
    ...Object.fromEntries(EDITORS.map((name) => [name, "true"])),
    HOME: home,
  };
}

/** The shell's variables. Writes the git settings that they name into `folder`. */
export function prepareEnvironment(options: ShellOptions, folder: string, bin: string): Record<string, string> {
  const { variables, username } = options;
  // As git's system file these rank lowest, so an author set in a repository or in the home wins.
  const gitConfig = join(folder, "gitconfig");
  const included = JSON.stringify(variables.GIT_CONFIG_SYSTEM ?? "/etc/gitconfig");
  const author = `name = ${JSON.stringify(username)}\nemail = ${JSON.stringify(`${username}@naisys.invalid`)}`;
  writeFileSync(gitConfig, `[include]\npath = ${included}\n[user]\n${author}\n`, { mode: 0o600 });

  const common = agentVariables(variables, options.home);
  return { ...common, PATH: `${bin}:${common.PATH}`, TERM: "xterm-256color", GIT_CONFIG_SYSTEM: gitConfig };
}
