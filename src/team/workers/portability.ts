import { MODEL_KEYS } from "../../config/schema.js";
import type { Context } from "../../config/settings.js";
import type { AgentDefinition, AgentSettings } from "../../config/types.js";
import { isUnresolved } from "../../config/variables.js";
import { checkModel } from "../../model/resolve.js";
import { scriptFileOf } from "../../model/script.js";

/** What these stand for differs from host to host. */
const HOSTS_OWN_MODELS = /^(auto|local|ollama|script)(\/|$)/i;

/** What would keep an agent from running on any worker. Keys, programs and folders are each worker's own affair. */
export function checkPortability(settings: AgentSettings, { directory, environment, report, warn }: Context): void {
  if (settings.commandProtection === "manual") {
    report(["commandProtection"], "commandProtection is manual, but a worker has nobody to ask. Use auto or sandbox.");
  }
  if (settings.hosts.some(isUnresolved)) {
    report(["hosts"], "hosts is needed before there is a worker to resolve its variable. Write the labels out.");
  }

  const modelSettings = { variables: environment.variables, prices: settings.modelPrices, directory };
  const said = new Set<string>();
  for (const key of MODEL_KEYS) {
    const name = settings[key];
    if (!name || isUnresolved(name)) continue;
    const { errors } = checkModel(name, modelSettings, key === "imageModel" ? "image" : "text");
    for (const text of errors.filter((each) => !said.has(each))) {
      said.add(text);
      (HOSTS_OWN_MODELS.test(name) ? warn : report)([key], `${key}: ${text}`);
    }
  }
}

/** Whether it names a path by the folder of its file, which is not deployed with it. */
export function needsItsFolder({ settings, directory }: AgentDefinition): boolean {
  // A path that begins with an unresolved variable only looks relative.
  const values = JSON.stringify(settings).replaceAll(`${directory}/\${env.`, "");
  return values.includes(directory) || MODEL_KEYS.some((key) => /^[^/$]/.test(scriptFileOf(settings[key] ?? "") ?? ""));
}
