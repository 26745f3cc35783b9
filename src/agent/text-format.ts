import { withoutReasoning } from "../base/text.js";

const PROMPT = /^\s*[\w.-]+@naisys:.*?[$#](?: |$)/;
/** What only the shell writes. A model that writes it has begun to imagine the result. */
const IMITATION = /^\s*(?:[\w.-]+@naisys:|\[exit \d+\]|\[Tokens: \d+)/;
const FENCE = /^\s*(`{3,}|~{3,})\s*([\w-]*)\s*$/;
/** Fences that share a line with other text: after a sentence, around a whole command, or after its last line. */
const FENCE_AFTER_PROSE = /^([^`\n]*[:.] ?)(```(?:bash|sh|shell))$/m;
const ONE_LINE_BLOCK = /^```(?:(?:bash|sh|shell) +)?([^`\n]+)```$/m;
const FENCE_AFTER_COMMAND = /(?<![`\s])```$/m;
const SHELL_TAG = /^(bash|sh|zsh|console|terminal|shell[\w-]*)$/i;
const HEREDOC = /(?<!<)<<-?\s*['"\\]?([A-Za-z_]\w*)/;
/** Anything else is prose, in whatever language, and its backticks must not reach bash. */
const COMMAND_START = /^(?:[a-z_./~$({]|\[\[? |[A-Z]\w*=)/;

export interface TextReply {
  text: string;
  commands: string[];
}

/** The commands in the reply of a model that has no tool calling. */
export function parseTextReply(reply: string, programRunning: boolean): TextReply {
  const lines = withFencesApart(withoutReasoning(reply.replaceAll("\r\n", "\n"))).split("\n");
  const prose: string[] = [];
  const blocks: { tag: string; command: string }[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (blocks.length > 0 && IMITATION.test(line)) break;
    const [, fence, tag = ""] = FENCE.exec(line) ?? [];
    if (!fence) {
      prose.push(line);
      continue;
    }
    const end = findOutsideHeredocs(lines, at + 1, (text) => /^(`+|~+)$/.test(text.trim()) && text.includes(fence));
    // In a list, the block is indented as a whole, and a heredoc would never end.
    const indent = new RegExp(`^ {0,${line.indexOf(fence)}}`);
    blocks.push({ tag, command: commandIn(lines.slice(at + 1, end).map((text) => text.replace(indent, ""))) });
    at = end;
  }

  const firstFence = lines.findIndex((line) => FENCE.test(line));
  const bareHeredoc =
    COMMAND_START.test(lines[0] ?? "") && findOutsideHeredocs(lines, 0, (line) => FENCE.test(line)) > firstFence;
  if (firstFence < 0 || bareHeredoc) {
    const command = commandIn(lines);
    const isProse = command === "" || (!programRunning && !COMMAND_START.test(command));
    return isProse ? { text: command, commands: [] } : { text: "", commands: [command] };
  }
  // Beside shell blocks, an untagged one is most often imagined output.
  const tagged = blocks.filter(({ tag }) => SHELL_TAG.test(tag));
  const chosen = tagged.length > 0 ? tagged : blocks.filter(({ tag }) => tag === "").slice(0, 1);
  return { text: prose.join("\n").trim(), commands: chosen.map(({ command }) => command) };
}

/** Mends the first block, unless there is a well-formed one or a heredoc, which may hold such lines as data. */
function withFencesApart(reply: string): string {
  const [beforeFences = ""] = reply.split("```", 1);
  if (HEREDOC.test(beforeFences) || reply.split("\n").filter((line) => FENCE.test(line)).length >= 2) return reply;
  const opened = reply.replace(FENCE_AFTER_PROSE, "$1\n$2").replace(ONE_LINE_BLOCK, "```bash\n$1\n```");
  return opened.replace(FENCE_AFTER_COMMAND, "\n```");
}

/** The index of the first line from `start` that matches and is no part of a heredoc; else the number of lines. */
function findOutsideHeredocs(lines: string[], start: number, matches: (line: string, at: number) => boolean): number {
  for (let at = start; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (matches(line, at)) return at;
    const delimiter = HEREDOC.exec(line)?.[1];
    if (delimiter)
      at = Math.max(
        at,
        lines.findIndex((text, i) => i > at && text.trim() === delimiter),
      );
  }
  return lines.length;
}

function commandIn(lines: string[]): string {
  const [first = "", ...rest] = lines;
  const prompted = PROMPT.test(first) || first.startsWith("$ ");
  const own = [first.replace(PROMPT, "").replace(/^\$ /, ""), ...rest];
  // After a prompt, as in a transcript, the next line is output unless the command goes on.
  const ends = (line: string, at: number): boolean =>
    IMITATION.test(line) || (prompted && at > 0 && !/[\\|&]$/.test(own[at - 1] ?? ""));
  return own
    .slice(0, findOutsideHeredocs(own, 0, ends))
    .join("\n")
    .trim();
}
