import { fill, oneLine } from "../base/text.js";
import type { AgentSettings } from "../config/types.js";
import type { ToolSpec } from "../model/types.js";
import type { Builtin } from "./builtin.js";
import SYSTEM_PROMPT from "./prompts/system.md";

export const SHELL_TOOL: ToolSpec = {
  name: "shell",
  description: "Runs a bash command, or types to the running program.",
  parameters: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
};

const CHECK_WIDTH = 200;

const FORMATS = {
  tool: "Act through the shell tool; other text is only thinking aloud.",
  text: "End each reply with one ```bash block, which is run. Never write its output or the prompt yourself.",
};

export function systemPrompt(
  { agentPrompt, username, title, doneWhen }: AgentSettings,
  format: AgentSettings["commandFormat"],
  builtins: Builtin[],
  conventions: string,
): string {
  return fill(SYSTEM_PROMPT, {
    agentPrompt: agentPrompt.trim(),
    username,
    title,
    format: FORMATS[format],
    commands: builtins.flatMap(({ summary, disabled }) => (disabled ? [] : summary)).join("\n"),
    check: doneWhen ? `\n\ncompletetask runs this, and is refused if it fails: ${oneLine(doneWhen, CHECK_WIDTH)}` : "",
    conventions: conventions && `\n\n${conventions}`,
  }).trim();
}
