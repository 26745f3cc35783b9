// The kernel does not say who wrote to a terminal, so jobs and commands are told apart by printing to different ones.

/** Text that the shell does not run: a heredoc's body, quotations, arithmetic and comments. */
const INERT = new RegExp(
  [
    /(?<!<)<<-? ?["'\\]?(\w+)\b["']?(.*)(?:\n[^]*?^\t*\1$|[^]*)/,
    /\\[^]|'[^']*'?|"[^"\\]*(?:\\[^][^"\\]*)*"?/,
    /\(\([^\n;]{0,200}?\)\)|(?<!\S)#.*/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gm",
);
const BACKGROUND_OPERATOR = /(?<![&|<>;])&(?![&>])/;
const SEPARATOR = /[;\n|(){}`]|(?<![<>])&(?!>)/;
const LEAD_IN = /^(?:\s+|(?:if|then|else|fi|while|until|do|done|time|sudo|exec|!)(?!\S)|\w+=\S*|timeout \S+|for .*)*/;
/** These set modes, read keys or control jobs through their output, which must therefore be the main terminal. */
const NEEDS_MAIN_TERMINAL =
  /^(?:(?:n?vim?|nano|emacs|less|more|man|[hb]?top|watch|tmux|screen|script|su|gdb|dialog|whiptail)(?!\S)|(?:ba|z|da|fi)?sh(?:\s+-\w+)*\s*$)/;
/** These are known not to mind which terminal they print to. */
const PROBE =
  /^(?:$|(?:sleep|echo|printf|cd|ls|cat|head|tail|grep|wc|jq|ps|pgrep|ss|curl|wget|break|true|test|\[\[?)(?!\S))/;

/**
 * `startsJob`: it prints to the second terminal, and so will its jobs. `followsJob`: it is there to see earlier jobs
 * through, which makes their output its own. `probe`: it can print to whichever terminal has no job on it.
 */
export type Role = "startsJob" | "followsJob" | "probe" | "other";

export function roleOf(command: string): Role {
  const code = command.replace(INERT, "_$2");
  const parts = code.split(SEPARATOR).map((part) => part.replace(LEAD_IN, ""));
  if (BACKGROUND_OPERATOR.test(code) && !parts.some((part) => NEEDS_MAIN_TERMINAL.test(part))) return "startsJob";
  if (/^\s*(fg|wait)(\s|;|$)/.test(command)) return "followsJob";
  return parts.every((part) => PROBE.test(part)) ? "probe" : "other";
}
