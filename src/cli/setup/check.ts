import { formatDollars } from "../../base/money.js";
import { loadAgents, secretsOf } from "../../config/agent-file.js";
import { isFolder } from "../../config/files.js";
import type { AgentDefinition } from "../../config/types.js";
import { cliEnvironment } from "../environment.js";
import { print, printNotice } from "../stdio.js";
import { checkReadiness } from "./readiness.js";

export function check(path: string, { json }: { json?: boolean }): void {
  const environment = cliEnvironment();
  const agents = loadAgents(path, environment, {}, checkReadiness);
  const settings = agents.map((agent) => agent.settings);
  const masker = environment.masker.with(settings.flatMap(secretsOf));

  for (const warning of agents.flatMap((agent) => agent.warnings)) {
    printNotice(`warning: ${masker.mask(warning)}`);
  }
  const text = json
    ? JSON.stringify(masker.maskData(isFolder(path) ? settings : settings[0]), null, 2)
    : masker.mask(agents.map(summary).join("\n"));
  print(text);
}

function summary({ settings }: AgentDefinition): string {
  const { username, shellModel, spendLimitDollars, spendLimitHours, sandbox, commandProtection } = settings;
  const limit = `${formatDollars(spendLimitDollars)} ${spendLimitHours ? `in any ${spendLimitHours} h` : "in all"}`;
  const confinement = sandbox ? `on${sandbox.network ? "" : " with no network"}` : "off";
  return `${username} is valid: model ${shellModel}, at most ${limit}, sandbox ${confinement}, protection ${commandProtection}.`;
}
