import { looksSecret, type Masker } from "../base/secrets.js";
import { isWithin } from "./files.js";

/** They describe the caller's terminal, and would let an agent's programs drive it. */
const TERMINAL =
  /^(TERM|TERMCAP|TERM_\w+|COLORTERM|COLORFGBG|COLUMNS|LINES|TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|GPG_TTY|SSH_(TTY|CLIENT|CONNECTION)|LC_TERMINAL\w*|(FORCE_COLOR|CLICOLOR_FORCE)|(ZELLIJ|KITTY|WEZTERM|ITERM|VTE|KONSOLE|ALACRITTY|GHOSTTY|GNOME_TERMINAL|VSCODE|WT)(_\w+)?)$/;
/** They belong to the shell that started naisys, or to `npm start`. */
const SHELL_SESSION =
  /^(_|HOME|PWD|OLDPWD|SHLVL|PS[0-4]|R?PROMPT|PROMPT_COMMAND|HIST(FILE|SIZE|FILESIZE|CONTROL|IGNORE|TIMEFORMAT)|BASH_ENV|BASH_FUNC_.*|BASHOPTS|SHELLOPTS|ENV|IFS|CDPATH|TMOUT|IGNOREEOF|INPUTRC|ZDOTDIR|MAIL|INIT_CWD|(STARSHIP|ATUIN|DIRENV|npm)_\w+)$/;
/** The runner's own business. */
const RUNNER = /^(NAISYS|LOCAL_LLM)_/;
const SHARED = ["NAISYS_FOLDER", "WEBSITE_FOLDER", "WEBSITE_URL"];

/** The real variables that an agent's shell may have, and the few that it gets from any source. */
export function inheritableOf(
  real: Record<string, string>,
  { variables, masker, userHome }: { variables: Record<string, string>; masker: Masker; userHome: string },
): Record<string, string> {
  const kept = Object.entries(real).filter(([name, value]) => {
    if (TERMINAL.test(name) || SHELL_SESSION.test(name) || RUNNER.test(name)) return false;
    if (/^XDG_\w+_(HOME|DIR)$/.test(name) && isWithin(userHome, value)) return false;
    return !looksSecret(name, value) && masker.mask(value) === value;
  });
  return Object.fromEntries([...kept, ...Object.entries(variables).filter(([name]) => SHARED.includes(name))]);
}
