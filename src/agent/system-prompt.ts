import { fill } from "../base/text.js";
import type { AgentSettings } from "../config/types.js";
import type { ToolSpec } from "../model/types.js";
import type { Builtin } from "./builtin.js";
import SYSTEM_PROMPT from "./prompts/system.md";

export const SHELL_TOOL: ToolSpec = {
  name: "shell",
  description: "Runs a bash command, or types to the running program.",
  parameters: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
};

const CHECK_LENGTH_MAX = 200;

const FORMATS = {
  tool: "Act through the shell tool; other text is only thinking aloud.",
  text: "End each reply with one ```bash block, which is run. Never write its output or the prompt yourself.",
};

export function systemPrompt(
  { agentPrompt, username, title, doneWhen, sandbox }: AgentSettings,
  format: AgentSettings["commandFormat"],
  builtins: Builtin[],
  conventions: string,
): string {
  return fill(SYSTEM_PROMPT, {
    agentPrompt: agentPrompt.trim(),
    username,
    title,
    format: FORMATS[format],
    sandbox: sandbox ? describeSandbox(sandbox) : "",
    commands: builtins.flatMap(({ summary, disabled }) => (disabled ? [] : summary)).join("\n"),
    check: doneWhen ? describeCheck(doneWhen) : "",
    conventions: conventions && `\n\n${conventions}`,
  }).trim();
}

function describeSandbox({ network, writable }: Exclude<AgentSettings["sandbox"], false>): string {
  const places = ["~", "your working folder", ...writable].join(", ");
  return `\nYou are in a sandbox${network ? "" : " with no network"}. You can write in ${places} and a private /tmp.`;
}

/** A long one is left out, not cut: half of a secret would escape its mask. */
function describeCheck(command: string): string {
  const shown = command.length <= CHECK_LENGTH_MAX ? `: ${command}` : ".";
  return `\n\ncompletetask runs a check, and is refused if it fails${shown}`;
}
