import { NaisysError } from "../base/errors.js";
import type { BuiltinCall } from "../shell/types.js";

/** The words given; with none, or a lone `-`, the piped input. */
export async function textOf(words: string[], call: BuiltinCall, usage: string): Promise<string> {
  const given = words.join(" ");
  const text = words.length === 0 || given === "-" ? await call.readInput() : given;
  if (!text?.trim()) throw new NaisysError(`the text is missing. Usage: ${usage}`);
  return text;
}

export function secondsOf(word: string | undefined, usage: string): number {
  const seconds = /^(\d*\.?\d+)s?$/.exec(word ?? "")?.[1];
  if (seconds === undefined) throw new NaisysError(`give a number of seconds. Usage: ${usage}`);
  return Number(seconds);
}

/** A command whose first argument chooses what it does. With none it prints its help. */
export function withSubcommands(
  help: string,
  subcommands: Record<string, (args: string[], call: BuiltinCall) => Promise<string>>,
): (call: BuiltinCall) => Promise<string> {
  return async (call) => {
    const [name, ...args] = call.args;
    if (name === undefined) return help;
    const subcommand = Object.hasOwn(subcommands, name) ? subcommands[name] : undefined;
    if (!subcommand) throw new NaisysError(`there is no subcommand ${name}.\n${help}`);
    return subcommand(args, call);
  };
}
