import { existsSync } from "node:fs";
import { Context as SessionContext, estimateInContext } from "../../agent/context.js";
import { leavesRoom } from "../../agent/prompt-room.js";
import { systemPrompt } from "../../agent/system-prompt.js";
import { findProgram, isProgram } from "../../base/programs.js";
import { MODEL_KEYS } from "../../config/schema.js";
import type { Context } from "../../config/settings.js";
import type { AgentSettings } from "../../config/types.js";
import { checkModel } from "../../model/resolve.js";

/** About the most that the list of commands adds to a prompt. Only a started agent knows its own. */
const COMMAND_LIST_TOKENS = 300;

/** What a well-formed agent still needs in order to run: models, keys, programs and folders. It starts nothing. */
export function checkReadiness(settings: AgentSettings, { directory, environment, report, warn }: Context): void {
  const modelSettings = { variables: environment.variables, prices: settings.modelPrices, directory };
  const said = new Set<string>();
  for (const key of MODEL_KEYS) {
    const name = settings[key];
    if (!name) continue;
    const { errors, warnings } = checkModel(name, modelSettings, key === "imageModel" ? "image" : "text");
    for (const text of [...errors, ...warnings].filter((each) => !said.has(each))) {
      said.add(text);
      (errors.includes(text) ? report : warn)([key], `${key}: ${text}`);
    }
  }

  const { tokenMax, commandFormat } = settings;
  const least = estimateInContext(systemPrompt(settings, commandFormat, [], ""));
  const most = least + COMMAND_LIST_TOKENS;
  const fits = (tokens: number): boolean => leavesRoom(tokens, tokenMax, new SessionContext().capacity(tokenMax));
  if (!fits(most)) {
    const text = `tokenMax is ${tokenMax}, and the prompt takes up to ${most} tokens. Shorten agentPrompt, or raise tokenMax to ${most * 3} or more.`;
    (fits(least) ? warn : report)(["tokenMax"], text);
  }

  const { PATH = "" } = environment.variables;
  if (!findProgram("bash", settings.shellEnv.PATH ?? PATH)) warn([], "bash is not on the PATH. Install it.");
  if (settings.sandbox && !findProgram("bwrap", PATH)) {
    warn(["sandbox"], "sandbox needs bwrap, which is not on the PATH. Install the bubblewrap package.");
  }
  for (const [name, server] of Object.entries(settings.mcpServers)) {
    if (!("command" in server)) continue;
    const searchPath = server.env.PATH ?? settings.shellEnv.PATH ?? PATH;
    if (!(server.command.includes("/") ? isProgram(server.command) : findProgram(server.command, searchPath))) {
      const text = `mcpServers.${name} runs ${server.command}, which was not found. Install it; its arguments go under args.`;
      warn(["mcpServers", name, "command"], text);
    }
  }

  const { workingDirectory } = settings;
  if (workingDirectory && !existsSync(workingDirectory)) {
    warn(
      ["workingDirectory"],
      `workingDirectory ${workingDirectory} does not exist. Create it before the agent starts.`,
    );
  }
}
