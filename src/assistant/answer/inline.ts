import type { ChalkInstance } from "chalk";
import { Lexer, type MarkedToken, type Token } from "marked";

/** Markdown's emphasis, code and links as styles. Anything else stays as it was written. */
export function styleInline(text: string, chalk: ChalkInstance): string {
  const style = (tokens: Token[]): string => (tokens as MarkedToken[]).map(styleToken).join("");
  const styleToken = (token: MarkedToken): string => {
    // Underscores are more often part of a name, as in __init__.py, than emphasis.
    if (token.raw.startsWith("_")) return token.raw;
    switch (token.type) {
      case "strong":
        return chalk.bold(style(token.tokens));
      case "em":
        return /^\*\w/.test(token.raw) ? chalk.italic(style(token.tokens)) : token.raw;
      case "codespan":
        return chalk.cyan(token.text);
      case "link":
        return token.raw.startsWith("[") ? `${style(token.tokens)} (${chalk.underline(token.href)})` : token.raw;
      default:
        return token.raw;
    }
  };
  return style(Lexer.lexInline(text));
}
