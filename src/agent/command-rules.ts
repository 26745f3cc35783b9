import { shellQuote } from "../base/text.js";
import { simpleCommands } from "./command-syntax.js";

const PROSE = /^\s*(comment|endsession)[ \t]+"((?:[^"\\]|\\[^])*)"\s*$/;
const HARMLESS = ["comment", "pause", "endsession", "completetask", "llmail"];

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
  const alone = commands.length === 1 ? commands[0] : undefined;
  if (commands[0]?.name === "talk") {
    return { refusal: "talk is the admin's command. Use comment '<note>', or llmail send admin '<subject>' '<body>'" };
  }
  const marked = commands.find((one) => builtins.includes(one.name) && (one.backtick || (alone && one.dollarDigit)));
  if (marked) {
    const danger = marked.backtick ? "run the text between backticks" : "take $ and a digit for a variable";
    return { refusal: `bash would ${danger}. Give ${marked.name} its text in single quotes, or as "$(cat <<'EOF' …)"` };
  }
  return { run: command, harmless: alone !== undefined && alone.literal && HARMLESS.includes(alone.name) };
}

/** `wait` and `kill` type nothing to the running program. */
export function isProgramControl(reply: string): boolean {
  return /^\s*(wait(\s+\d*\.?\d+)?|kill)\s*$/.test(reply);
}
