import { looksSecret, type Masker } from "../base/secrets.js";
import { isWithin } from "./files.js";

/** They describe the caller's terminal, and would let an agent's programs drive it. */
const TERMINAL =
  /^(TERM|TERMCAP|TERM_\w+|COLORTERM|COLORFGBG|COLUMNS|LINES|TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|GPG_TTY|SSH_(TTY|CLIENT|CONNECTION)|LC_TERMINAL\w*|(FORCE_COLOR|CLICOLOR_FORCE)|(ZELLIJ|KITTY|WEZTERM|ITERM|VTE|KONSOLE|ALACRITTY|GHOSTTY|GNOME_TERMINAL|VSCODE|WT)(_\w+)?)$/;
/** They belong to the shell that started naisys. */
const SHELL_SESSION =
  /^(_|HOME|XDG_\w+_HOME|PWD|OLDPWD|SHLVL|PS[0-4]|R?PROMPT|PROMPT_COMMAND|HIST(FILE|SIZE|FILESIZE|CONTROL|IGNORE|TIMEFORMAT)|BASH_ENV|BASH_FUNC_.*|BASHOPTS|SHELLOPTS|ENV|IFS|CDPATH|POSIXLY_CORRECT|TMOUT|IGNOREEOF|INPUTRC|ZDOTDIR|MAIL|(STARSHIP|ATUIN|DIRENV)_\w+)$/;
/** Under `npm start`, these would point an agent's own npm at naisys's package. */
const NPM_SCRIPT = /^(npm_.*|INIT_CWD)$/;
/** The runner's own business. */
const RUNNER = /^(NAISYS|LOCAL_LLM)_/;
const SHARED = ["NAISYS_FOLDER", "WEBSITE_FOLDER", "WEBSITE_URL"];

/** The real variables that an agent's shell may have, and the few that it gets from any source. */
export function inheritableOf(
  real: Record<string, string>,
  { variables, masker, userHome }: { variables: Record<string, string>; masker: Masker; userHome: string },
): Record<string, string> {
  const isUsers = (folder: string): boolean => folder.startsWith("~") || isWithin(userHome, folder);
  const kept = Object.entries(real)
    .filter(([name]) => ![TERMINAL, SHELL_SESSION, RUNNER].some((names) => names.test(name)))
    .filter(([name]) => !(real.npm_lifecycle_event && NPM_SCRIPT.test(name)))
    .filter(([name, value]) => name === "PATH" || (!looksSecret(name, value) && masker.mask(value) === value))
    .flatMap(([name, value]): [string, string][] => {
      if (!/^XDG_\w+_DIRS?$/.test(name)) return [[name, value]];
      // HOME is the agent's, and these would lead its programs back into the user's.
      const others = value.split(":").filter((folder) => folder && !isUsers(folder));
      return others.length ? [[name, others.join(":")]] : [];
    });
  return Object.fromEntries([...kept, ...Object.entries(variables).filter(([name]) => SHARED.includes(name))]);
}
