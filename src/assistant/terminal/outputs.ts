import type { CommandRecord } from "./records.js";

/** Most prompts end in a symbol; some only begin with one. An error that quotes a command does neither. */
const PROMPT = /[#%λ\p{S}\p{Pe}\p{Pf}]\s?$|^\p{So}/u;
const PRIVATE_ENTRY = /[#%λ\p{S}\p{Pe}\p{Pf}] {2}\S/u;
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

/** The line after those of the command itself, which may be more than it has: zsh breaks a long one at the margin. */
function endOfEcho(lines: string[], { index, prompt }: Echo, command: string): number {
  const [firstLine = "", ...others] = command.split("\n");
  let rest = firstLine.slice((lines[index] ?? "").length - prompt.length).trim();
  let next = index + 1;
  for (let part = lines[next]?.trim(); part && rest.startsWith(part); part = lines[++next]?.trim()) {
    rest = rest.slice(part.length).trim();
  }
  return next + others.length;
}

/** Whether a command was entered on this line, at a prompt like one of these. */
function isTypedOn(line: string, prompts: string[]): boolean {
  if (line.endsWith("^C")) return false;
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
  /** How many commands were typed before `end` on lines that were not found. */
  let unplaced = 0;
  let topmost: CommandRecord | undefined;

  for (const record of result.toReversed()) {
    const echo = record.command ? findEcho(lines, end, record.command) : undefined;
    if (!echo) {
      if (!unplaced++ && record.command && !record.unsure) topmost = record;
      continue;
    }
    const prompts = [echo.prompt, ...laterPrompt];
    const after = lines.slice(endOfEcho(lines, echo, record.command), end);
    const typedOn = unplaced || record.unsure ? after.filter((line) => isTypedOn(line, prompts)) : [];
    if (record.unsure && typedOn.length > unplaced) {
      // One more line was typed since the command last ran, so this was no repeat.
      record.command = "";
      unplaced++;
      continue;
    }
    record.unsure = false;
    if (typedOn.length >= unplaced) {
      const output = after.slice(0, typedOn[0] === undefined ? undefined : after.indexOf(typedOn[0]));
      while (echo.prompt && output.length && `${output.at(-1)} `.startsWith(echo.prompt)) output.pop();
      record.output = output.join("\n").trimEnd();
    }
    [end, laterPrompt, unplaced, topmost] = [echo.index, [echo.prompt], 0, undefined];
  }

  // Its own line has scrolled away or was cleared, so all that is above the next command is its output.
  const above = lines.slice(0, end).join("\n").trim();
  const mayHoldPrivate = result.some(({ command, unsure }) => !command || unsure) && PRIVATE_ENTRY.test(above);
  if (topmost && !mayHoldPrivate) topmost.output = above;
  return result;
}
