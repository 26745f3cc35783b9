import type { CommandRecord } from "./records.js";

/** Most prompts end in a symbol; some only begin with one. An error that quotes a command does neither. */
const PROMPT = /[#%)\]\p{S}λ]\s?$|^\p{So}/u;
/** A line editor may break a longer line itself. */
const MATCHED_CHARACTERS = 60;

interface Echo {
  index: number;
  prompt: string;
}

/** The last line before `end` on which `command` was typed. */
function findEcho(lines: string[], end: number, command: string): Echo | undefined {
  const firstLine = command.split("\n", 1)[0]?.trimEnd() ?? "";
  const typed = firstLine.slice(0, MATCHED_CHARACTERS);
  let unlikely: Echo | undefined;
  for (let index = end - 1; index >= 0; index--) {
    const line = lines[index] ?? "";
    for (let at = line.indexOf(typed); at >= 0 && at < line.length; at = line.indexOf(typed, at + 1)) {
      // What follows two spaces is a prompt on the right.
      if (typed === firstLine && !/^($|\s\s)/.test(line.slice(at + typed.length))) continue;
      const echo = { index, prompt: line.slice(0, at) };
      if (PROMPT.test(echo.prompt) && !echo.prompt.endsWith("  ")) return echo;
      if (/(^|[^\s]\s)$/.test(echo.prompt)) unlikely ??= echo;
    }
  }
  return unlikely;
}

/** Whether something was typed on this line, at a prompt like one of these. */
function isTypedOn(line: string, prompts: string[]): boolean {
  return prompts.some((prompt) => {
    const start = /^\p{So}/u.exec(prompt)?.[0] ?? prompt;
    // Whatever else in a prompt changes, a private command is its ending and one more space.
    return (line.startsWith(start) || line.includes(`${prompt.slice(-2)} `)) && line !== prompt.trimEnd();
  });
}

/** Where the running `naisys ask` was typed. */
function askingLine(lines: string[], records: CommandRecord[], question: string): number {
  const last = lines.length - 1;
  const start = question.slice(0, MATCHED_CHARACTERS);
  const asked = lines.findLastIndex((line) => line.includes("naisys ask") || (start !== "" && line.endsWith(start)));
  const latest = records.findLast(({ command }) => command)?.command;
  const echo = latest === undefined ? undefined : findEcho(lines, last, latest);
  return asked > (echo?.index ?? -1) ? asked : last;
}

/**
 * Gives each command its part of the screen, working backwards from the lines on which they were typed.
 * What a private command printed goes to none: where its start cannot be found, the output before it is left out too.
 */
export function withOutputs(records: CommandRecord[], screen: string, question: string): CommandRecord[] {
  const lines = screen
    .trimEnd()
    .split("\n")
    .map((line) => line.trimEnd());
  const result = records.map((record) => ({ ...record }));
  let end = askingLine(lines, records, question);
  let laterPrompt: string[] = [];
  let skipped = false;
  let topmost: CommandRecord | undefined;

  for (let last = result.length - 1; last >= 0; ) {
    // The records after `first`, up to `last`, have no text: they are private, or repeats of it.
    const first = records.findLastIndex(({ command }, index) => index <= last && command !== "");
    const command = records[first]?.command;
    if (command === undefined) break;
    const echo = findEcho(lines, end, command);
    if (!echo) {
      if (!skipped && first === last) topmost = result[first];
      skipped = true;
      last = first - 1;
      continue;
    }

    const prompts = [echo.prompt, ...laterPrompt];
    const after = lines.slice(echo.index + command.split("\n").length, end);
    const typedOn = skipped || first < last ? after.filter((line) => isTypedOn(line, prompts)) : [];
    let owner = Math.max(first, last - typedOn.length);
    while (owner > first && records[owner]?.status === undefined) owner--;
    const record = result[owner];
    if (record && (typedOn.length > 0 || (owner === last && !skipped))) {
      const output = after.slice(0, typedOn[0] === undefined ? undefined : after.indexOf(typedOn[0]));
      while (echo.prompt && `${output.at(-1)} `.startsWith(echo.prompt)) output.pop();
      Object.assign(record, { command, output: output.join("\n").trimEnd() });
    }
    [end, laterPrompt, skipped, topmost, last] = [echo.index, [echo.prompt], false, undefined, owner - 1];
  }

  // Its own line has scrolled away or was cleared, so all that is above the next command is its output.
  if (topmost) topmost.output = lines.slice(0, end).join("\n").trim();
  return result;
}
