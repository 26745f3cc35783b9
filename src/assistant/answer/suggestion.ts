import { Marked, type Tokens } from "marked";
import { printable, withoutReasoning } from "../../base/text.js";

const SHELL_LANGUAGE = /^(sh|bash|zsh|fish|shell|console|shell-?session)$/i;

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

  const lines = block.text.trim().split("\n");
  const prompted = lines.filter((line) => line.startsWith("$ ")).map((line) => line.slice(2));
  // At its prompt, zsh takes a comment for a command.
  const written = block.text.includes("<<") ? lines : lines.filter((line) => !/^\s*(#|$)/.test(line));
  const command = (lines[0]?.startsWith("$ ") ? prompted : written).join("\n");
  return command && printable(command) === command ? command : undefined;
}
