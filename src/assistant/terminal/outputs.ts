import type { CommandRecord } from "./records.js";

const SYMBOL = String.raw`[#%λ\p{S}\p{Pe}\p{Pf}]`;
/** Most prompts end in a symbol; some only begin with one. An error that quotes a command does neither. */
const PROMPT = new RegExp(String.raw`${SYMBOL}\s?$|^\p{So}`, "u");
const PRIVATE_ENTRY = new RegExp(String.raw`${SYMBOL} {2}\S`, "u");
const AFTER_PROMPT = new RegExp(String.raw`(?<=${SYMBOL} )\S`, "gu");
/** As in `make || naisys ask`. */
const BEFORE_ASKING = new RegExp(String.raw`${SYMBOL} (\S.*?) *(\|\||&&|;) *naisys ask\b`, "u");
const CONTINUATION = /^>( |$)/;
/** A line editor may break a longer line itself. */
const MATCHED_CHARACTERS = 60;

interface Echo {
  index: number;
  prompt: string;
  /** The line after those of the command itself. */
  next: number;
}

interface Ending {
  record: CommandRecord;
  prompt: string;
  /** The line on which the next command was typed. */
  line: string;
}

/** The last line before `end` on which `command` was typed. */
function findEcho(lines: string[], end: number, command: string): Echo | undefined {
  const firstLine = command.split("\n", 1)[0]?.trimEnd() ?? "";
  const typed = firstLine.slice(0, MATCHED_CHARACTERS);
  let unlikely: Echo | undefined;
  for (let index = end - 1; index >= 0; index--) {
    const line = lines[index] ?? "";
    const joined = joinedEcho(lines, index, command);
    if (joined) return joined;
    for (let at = line.indexOf(typed); at >= 0 && at < line.length; at = line.indexOf(typed, at + 1)) {
      // What follows two spaces is a prompt on the right.
      if (typed === firstLine && !/^($|\s\s)/.test(line.slice(at + typed.length))) continue;
      const echo = { index, prompt: line.slice(0, at), next: endOfEcho(lines, index, at, command) };
      if (PROMPT.test(echo.prompt) && !echo.prompt.endsWith("  ")) return echo;
      if (/(^|[^\s]\s)$/.test(echo.prompt)) unlikely ??= echo;
    }
  }
  return unlikely;
}

/** bash's history holds as one line what was typed on several. */
function joinedEcho(lines: string[], index: number, command: string): Echo | undefined {
  const line = lines[index] ?? "";
  if (CONTINUATION.test(line) || !CONTINUATION.test(lines[index + 1] ?? "")) return undefined;
  const squeezed = (text: string): string => text.replace(/[\s;\\]/g, "");
  const whole = squeezed(command);
  for (const { index: column } of line.matchAll(AFTER_PROMPT)) {
    let typed = squeezed(line.slice(column));
    let next = index + 1;
    while (typed.length < whole.length && CONTINUATION.test(lines[next] ?? "")) {
      typed += squeezed((lines[next++] ?? "").slice(1));
    }
    if (next > index + 1 && typed === whole) return { index, prompt: line.slice(0, column), next };
  }
  return undefined;
}

/** A command may take more lines than it has: zsh breaks a long one at the margin. */
function endOfEcho(lines: string[], index: number, column: number, command: string): number {
  const [firstLine = "", ...others] = command.split("\n");
  let rest = firstLine.slice((lines[index] ?? "").length - column).trim();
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

/** In bash, a last line with no line end, as from curl, stands before the next prompt and looks like a part of it. */
function addUnendedLines(endings: Ending[]): void {
  const prompts = endings.map(({ prompt }) => prompt).sort((a, b) => a.length - b.length);
  for (const { record, prompt, line } of endings) {
    const at = line.indexOf(prompts.find((shorter) => shorter && prompt.endsWith(shorter)) ?? "");
    if (at > 0) record.output = [record.output, line.slice(0, at)].filter(Boolean).join("\n");
  }
}

/** What has run on the very line that asks. The hooks record a line only when all of it is done. */
function unrecordedCommand(lines: string[], asking: number, folder: string): CommandRecord[] {
  const line = lines[asking] ?? "";
  const [, command, operator] = BEFORE_ASKING.exec(line) ?? [];
  if (!command || PRIVATE_ENTRY.test(line)) return [];
  const status = operator === "&&" ? 0 : undefined;
  return [{ command, status, folder, unsure: false, output: lines.slice(asking + 1).join("\n") }];
}

/**
 * Gives each command its part of the screen, working backwards from the lines on which they were typed.
 * What a private command printed goes to none: where its start cannot be found, the output before it is left out too.
 */
export function withOutputs(
  records: CommandRecord[],
  screen: string,
  { question, cwd }: { question: string; cwd: string },
): CommandRecord[] {
  const lines = screen
    .trimEnd()
    .split("\n")
    .map((line) => line.trimEnd());
  const result = records.map((record) => ({ ...record }));
  let end = askingLine(lines, records, question);
  const unrecorded = unrecordedCommand(lines, end, cwd);
  let laterPrompt: string[] = [];
  /** How many commands were typed before `end` on lines that were not found. */
  let unplaced = 0;
  let topmost: CommandRecord | undefined;
  const endings: Ending[] = [];

  for (const record of result.toReversed()) {
    const echo = record.command ? findEcho(lines, end, record.command) : undefined;
    if (!echo) {
      if (!unplaced++ && record.command && !record.unsure) topmost = record;
      continue;
    }
    const prompts = [echo.prompt, ...laterPrompt];
    const after = lines.slice(echo.next, end);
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
      if (!unplaced) endings.push({ record, prompt: echo.prompt, line: lines[end] ?? "" });
    }
    [end, laterPrompt, unplaced, topmost] = [echo.index, [echo.prompt], 0, undefined];
  }

  addUnendedLines(endings);

  // Its own line has scrolled away or was cleared, so all that is above the next command is its output.
  const above = lines.slice(0, end).join("\n").trim();
  const mayHoldPrivate = result.some(({ command, unsure }) => !command || unsure) && PRIVATE_ENTRY.test(above);
  if (topmost && !mayHoldPrivate) topmost.output = above;
  return [...result, ...unrecorded];
}
