import { shellQuote } from "../base/text.js";
import { simpleCommands } from "./command-syntax.js";

const PROSE = /^\s*(comment|endsession)[ \t]+"((?:[^"\\]|\\[^])*)"\s*$/;
const HARMLESS_NAME = /^[ \t\n]*(?:comment|pause|endsession|completetask|llmail)(?![^ \t\n])/;
/** Words in which bash can find nothing to expand, redirect, run or take for a comment. */
const LITERAL_WORDS = /^(?:[^\n'"\\$`;&|<>(){}*?[~!#]|\\[^]|'[^']*'|"(?:[^"\\$`]|\\[^])*")*/;
const HEREDOC = /^<<[ \t]*(['"]?)(\w+)\1[ \t]*\n([^]*)$/;
/** Bash drops some of these, and takes others for part of a word. */
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f]/;

export type Ruling =
  /** `harmless`: it needs no approval. */
  { run: string; harmless: boolean } | { refusal: string };

/** What becomes of a command from the model before bash sees it. Models write Markdown, and bash runs backticks. */
export function ruleOn(command: string, builtins: string[]): Ruling {
  if (command.trim() === "") return { refusal: "the command is empty" };
  if (/^\s*(exit|logout)\s*$/.test(command)) {
    return {
      refusal: "this shell stays open. Use endsession '<note>' for a fresh context, or completetask '<result>'",
    };
  }
  const prose = PROSE.exec(command);
  if (prose)
    return { run: `${prose[1]} ${shellQuote((prose[2] ?? "").replace(/\\(["\\$`])/g, "$1"))}`, harmless: true };

  const commands = simpleCommands(command);
  const alone = commands.length === 1;
  if (commands[0]?.name === "talk") {
    return { refusal: "talk is the admin's command. Use comment '<note>', or llmail send admin '<subject>' '<body>'" };
  }
  const marked = commands.find((one) => builtins.includes(one.name) && (one.backtick || (alone && one.dollarDigit)));
  if (marked) {
    const danger = marked.backtick ? "run the text between backticks" : "take $ and a digit for a variable";
    return { refusal: `bash would ${danger}. Give ${marked.name} its text in single quotes, or as "$(cat <<'EOF' …)"` };
  }
  return { run: command, harmless: isProgramControl(command) || isHarmlessBuiltin(command) };
}

/** Only the plainest forms pass, so that no difference between this and bash's own reading can hide a command. */
function isHarmlessBuiltin(command: string): boolean {
  if (!HARMLESS_NAME.test(command) || CONTROL.test(command)) return false;
  const rest = command.replace(HARMLESS_NAME, "").replace(LITERAL_WORDS, "");
  const [, quote, delimiter, body] = HEREDOC.exec(rest) ?? [];
  if (body === undefined) return /^;?[ \t\n]*$/.test(rest);
  const lines = body.split("\n");
  const end = lines.findIndex((line) => line === delimiter);
  return end >= 0 && lines.slice(end + 1).every((line) => line === "") && (quote !== "" || !/[$`\\]/.test(body));
}

/** `wait` and `kill` type nothing to the running program. */
export function isProgramControl(reply: string): boolean {
  return /^[ \t\n]*(wait( +\d*\.?\d+s?)?|kill)[ \t\n]*$/.test(reply);
}
