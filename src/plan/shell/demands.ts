// Where a command hands a word to something that reads it again, quoting cannot keep a result from running.

/** Stands for a result while a command is rewritten. */
export const SLOT = /\0(\d+)\0/g;

/** `number`: bash evaluates the word. `plain`: a program takes it for source code. */
export type Demand = "number" | "plain";

const SHELL = /^(.*\/)?((ba|da|z|k|a|fi)?sh|su)$/;
const INTERPRETER = /^(.*\/)?(python[\d.]*|node|perl|ruby|php)$/;
const AWK = /^(.*\/)?[gm]?awk$/;
const RUNS_ITS_ARGUMENTS = /^(.*\/)?(eval|trap|ssh|watch)$/;
const BEFORE_COMMAND =
  /^(\w+=|-|\d|(if|then|else|elif|do|while|until|!|\{|time|sudo|env|command|builtin|exec|nohup|timeout|xargs)$)/;
const COMPARES_NUMBERS = /^-(eq|ne|lt|le|gt|ge)$/;

/** The parts of one simple command in which a result must be harmless in itself. A heredoc comes as `<<<` and its body. */
export function demandsOf(words: readonly string[]): [Demand, string][] {
  if (!words.some((word) => word.includes("\0"))) return [];
  const start = words.findIndex((word) => !BEFORE_COMMAND.test(word));
  const [name = "", ...rest] = start < 0 ? [] : words.slice(start);
  const isInteger =
    name === "let" || (/^(declare|local|typeset)$/.test(name) && rest.some((word) => /^-\w*i/.test(word)));
  const numbers = [
    ...(isInteger ? rest : []),
    ...words.filter((_word, at) =>
      [words[at - 1], words[at + 1]].some((beside) => COMPARES_NUMBERS.test(beside ?? "")),
    ),
    ...words.flatMap((word) => /^\w+\[[^\]]*\]\+?=/.exec(word) ?? []),
  ];
  const sources = [
    ...(RUNS_ITS_ARGUMENTS.test(name) ? rest : []),
    ...words.flatMap((word, at) => sourceOf(word, words, at + 1) ?? []),
  ];
  return [
    ...numbers.map((text): [Demand, string] => ["number", text]),
    ...sources.map((text): [Demand, string] => ["plain", text]),
  ];
}

/** The source code that `program` is given, if its arguments begin at `start`. */
function sourceOf(program: string, words: readonly string[], start: number): string | undefined {
  if (AWK.test(program)) {
    const args = words.slice(start);
    return args.find((word, at) => !word.startsWith("-") && !/^-[vF]$/.test(args[at - 1] ?? ""));
  }
  const inline = SHELL.test(program) ? /^-\w*c$/ : INTERPRETER.test(program) && /^(-\w*[ceEpr]|--eval|--print)$/;
  if (!inline) return undefined;
  const args = words.slice(start);
  const flag = args.findIndex((word) => inline.test(word));
  if (flag >= 0) return args.slice(flag).find((word) => !word.startsWith("-"));
  // With no script named, it runs its input.
  const input = args.findIndex((word) => word.startsWith("<<<"));
  const first = args.find((word) => word === "-" || word === "-s" || !word.startsWith("-"));
  return input >= 0 && /^(-|[<>\d])/.test(first ?? "") ? args.slice(input).join(" ") : undefined;
}
