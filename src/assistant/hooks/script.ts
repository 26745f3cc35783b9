import { UsageError } from "../../base/errors.js";
import { fill, shellQuote } from "../../base/text.js";
import open from "../terminal/open.sh";
import discardTyped from "./discard-typed.sh";
import bash from "./init.bash";
import fish from "./init.fish";
import zsh from "./init.zsh";
import { QUESTION_PATTERN } from "./question.js";

const SCRIPTS = { bash, zsh, fish };
/** A terminal's record holds between this many commands and twice as many. */
const KEPT = 20;
const COMMAND_MAX = 2000;

export type ShellName = keyof typeof SCRIPTS;

export function shellNamed(name: string): ShellName {
  const lower = name.toLowerCase();
  if (Object.hasOwn(SCRIPTS, lower)) return lower as ShellName;
  throw new UsageError(`There are no hooks for the shell "${name}". Name bash, zsh or fish.`);
}

/** One literal word. Between single quotes fish, unlike the others, reads backslashes. */
export function quoteFor(shell: ShellName, text: string): string {
  return shellQuote(shell === "fish" ? text.replaceAll("\\", "\\\\") : text);
}

export function hookScript(shell: ShellName): string {
  return fill(SCRIPTS[shell], {
    OPEN: quoteFor(shell, open),
    DISCARD_TYPED: quoteFor(shell, discardTyped),
    QUESTION: quoteFor(shell, QUESTION_PATTERN),
    KEPT,
    FIELDS_MAX: 6 * KEPT + 1,
    COMMAND_MAX,
  });
}
