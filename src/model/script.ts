import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parse } from "yaml";
import { codeOf, messageOf, UsageError } from "../base/errors.js";
import { fenced } from "./history.js";
import { newCallId } from "./reply.js";
import type { AssistantMessage, Model, ModelRequest, ModelSettings } from "./types.js";

const LAST_COMMAND = "completetask 'The script has ended.'";
const SIDE_ANSWER = "This run is scripted: there is no model to answer.";

/** The FILE of `script/FILE`. */
export const scriptFileOf = (name: string): string | undefined => /^script\/(.+)/i.exec(name.trim())?.[1];

export function readScript(file: string, { directory = "." }: ModelSettings): string[] {
  const path = resolve(directory, file);
  let commands: unknown;
  try {
    // The failsafe schema keeps commands such as `true` and `1` as text.
    commands = parse(new TextDecoder().decode(readFileSync(path)), { schema: "failsafe", logLevel: "error" }) ?? [];
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "no such file" : messageOf(error).replace(/:?\n[^]*/, "");
    throw new UsageError(`Cannot read the script ${path}: ${cause}. It is a YAML list of commands.`);
  }
  if (!Array.isArray(commands)) throw new UsageError(`${path} must be a YAML list of commands, such as "- ls".`);
  const wrong = commands.findIndex((command) => typeof command !== "string");
  if (wrong >= 0) throw new UsageError(`Command ${wrong + 1} in ${path} is not text. Put it in quotes.`);
  return commands as string[];
}

/** No model: it plays the file's commands, one a turn, at no cost. */
export function scriptModel(file: string, settings: ModelSettings): Model {
  const commands = readScript(file, settings);

  function answer({ tool, toolChoice, turn }: ModelRequest): Omit<AssistantMessage, "role"> {
    if (toolChoice === "none" || turn === undefined) return { text: SIDE_ANSWER, calls: [] };
    const command = commands[turn] ?? LAST_COMMAND;
    if (!tool) return { text: fenced(command), calls: [] };
    return { text: "", calls: [{ id: newCallId(), name: tool.name, input: { command } }] };
  }

  return {
    name: `script/${file}`,
    cost: () => 0,
    worstCost: () => 0,
    async complete(request) {
      request.signal?.throwIfAborted();
      const { text, calls } = answer(request);
      if (text) request.onText?.(text);
      const usage = { inputTokens: 0, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };
      return { message: { role: "assistant", text, calls }, stop: "end", usage };
    },
  };
}
