import { Marked, type Tokens } from "marked";
import { printable, withoutReasoning } from "../../base/text.js";

const SHELL_LANGUAGE = /^(sh|bash|zsh|fish|shell|console|shell-?session)(\s|$)/i;
/** A command of a transcript, with the lines that continue it. */
const PROMPTED = /^\$ ((?:.*(?:\\|\||&&)\n)*.*)/gm;
const QUOTED_OR_COMMENT =
  /(\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]|\$\{[^}]*\})|^[ \t]*(?:#.*)?(?:\n|$)|[ \t]+#.*/gm;

/** The command in an answer's last block of shell code. A script, or a block that was cut off, is none. */
export function suggestedCommand(answer: string): string | undefined {
  const marked = new Marked();
  const blocks: Tokens.Code[] = [];
  void marked.walkTokens(marked.lexer(withoutReasoning(answer)), (token) => {
    if (token.type === "code" && /^\s*(```|~~~)[^]*\n\s*\1/.test(token.raw)) blocks.push(token as Tokens.Code);
  });
  const block =
    blocks.findLast(({ lang = "" }) => SHELL_LANGUAGE.test(lang)) ??
    blocks.findLast(({ lang, text }) => !lang && !text.trim().includes("\n"));
  if (!block || block.text.startsWith("#!")) return undefined;

  const text = block.text.trim();
  const typed = text.startsWith("$ ") ? Array.from(text.matchAll(PROMPTED), ([, line]) => line).join("\n") : text;
  // At its prompt zsh knows no comments, so `rm a # not b` would remove b.
  const command = typed.includes("<<") ? typed : typed.replace(QUOTED_OR_COMMENT, "$1").trim();
  return command && printable(command) === command ? command : undefined;
}
