/** One simple command at the top level of a command line, as far as the rules for built-ins need to know it. */
export interface SimpleCommand {
  /** Its first word as written. */
  name: string;
  /** Has a backtick that bash would run. */
  backtick: boolean;
  /** Has `$` and a digit where bash would expand them, inside double quotes or a heredoc. */
  dollarDigit: boolean;
}

const HEREDOC = /<<(-?)[ \t]*(?:'([^'\n]+)'|"([^"\n\\$`]+)"|(\\?)([\w.-]+))(?=[\s;&|)]|$)/y;

interface Heredoc {
  delimiter: string;
  indented: boolean;
  quoted: boolean;
  owner: SimpleCommand;
}

/** Splits a command line, well enough to spot Markdown. Approval does not rest on it. */
export function simpleCommands(source: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  const heredocs: Heredoc[] = [];
  let current: SimpleCommand | undefined;
  for (let at = 0; at < source.length; ) {
    const char = source.charAt(at);
    if (char === " " || char === "\t") {
      at++;
    } else if (char === "#" && /^[\s;&|]?$/.test(source.charAt(at - 1)) && source.charAt(at - 2) !== "\\") {
      at = lineEnd(source, at);
    } else if (";&|\n".includes(char)) {
      current = undefined;
      at++;
      if (char === "\n") for (const heredoc of heredocs.splice(0)) at = skipHeredoc(source, at, heredoc);
    } else {
      if (!current) {
        const name = /^[^ \t\n;&|]*/.exec(source.slice(at, at + 64))?.[0] ?? "";
        commands.push((current = { name, backtick: false, dollarDigit: false }));
      }
      HEREDOC.lastIndex = at;
      const heredoc = char === "<" && source.charAt(at - 1) !== "<" ? HEREDOC.exec(source) : null;
      if (heredoc) {
        const [whole, dash, single, double, backslash, bare] = heredoc;
        const delimiter = single ?? double ?? bare ?? "";
        heredocs.push({ delimiter, indented: dash === "-", quoted: !bare || backslash === "\\", owner: current });
        at += whole.length;
      } else {
        at = skipPiece(source, at, current);
      }
    }
  }
  return commands;
}

function lineEnd(source: string, at: number): number {
  const end = source.indexOf("\n", at);
  return end < 0 ? source.length : end;
}

/** Passes one character, escape, quoted string or substitution. */
function skipPiece(source: string, at: number, command: SimpleCommand): number {
  const char = source.charAt(at);
  if (char === "\\") return at + 2;
  if (char === '"') return skipExpanding(source, at + 1, '"', command);
  if (char === "'") {
    const end = source.indexOf("'", at + 1);
    return end < 0 ? source.length : end + 1;
  }
  if (char === "`") command.backtick = true;
  if (source.startsWith("$'", at)) return at + (/^\$'(?:[^'\\]|\\[^])*'?/.exec(source.slice(at))?.[0].length ?? 1);
  return source.startsWith("$(", at) ? skipSubstitution(source, at + 2) : at + 1;
}

/** Passes text in which only `$`, backticks and backslashes are special, up to `closer`. */
function skipExpanding(source: string, start: number, closer: string | undefined, command: SimpleCommand): number {
  for (let at = start; at < source.length; at++) {
    const char = source.charAt(at);
    if (char === closer) return at + 1;
    if (char === "\\") at++;
    if (char === "`") command.backtick = true;
    if (char === "$" && /\d/.test(source.charAt(at + 1))) command.dollarDigit = true;
    if (char === "$" && source.charAt(at + 1) === "(") at = skipSubstitution(source, at + 2) - 1;
  }
  return source.length;
}

/** What is inside `$(…)` is meant to run, so it is passed without judgement. */
function skipSubstitution(source: string, start: number): number {
  const pieces = /<<-?\s*(['"]?)([\w.-]+)\1[^\n]*\n(?:[^\n]*\n)*?\t*\2$|\\[^]|'[^']*'|[()]/gm;
  pieces.lastIndex = start;
  for (let depth = 1, piece; (piece = pieces.exec(source)); ) {
    if (piece[0] === "(") depth++;
    if (piece[0] === ")" && --depth === 0) return pieces.lastIndex;
  }
  return source.length;
}

function skipHeredoc(source: string, start: number, { delimiter, indented, quoted, owner }: Heredoc): number {
  for (let at = start; at < source.length; at = lineEnd(source, at) + 1) {
    const line = source.slice(at, lineEnd(source, at));
    if ((indented ? line.replace(/^\t+/, "") : line) === delimiter) return at + line.length + 1;
    if (!quoted) skipExpanding(line, 0, undefined, owner);
  }
  return source.length;
}
