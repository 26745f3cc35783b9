import { ALIASES, IMAGE_ALIASES, IMAGE_MODELS, MODELS, PRICES_DATE } from "./catalogue.js";
import { endpointOf, missingVariable } from "./endpoint.js";
import { localModels, ollamaModels } from "./servers.js";
import { type ModelKind, parseTarget, priceOf } from "./target.js";
import type { ModelSettings, Price } from "./types.js";

export interface ModelEntry {
  name: string;
  kind: ModelKind;
  /** The NAISYS 1.6 names that run it. */
  aliases: string[];
  /** Absent when the model needs `modelPrices`. */
  price?: Price;
  window?: number;
  /** Whether its key is set, or its server answered. No hosted API is asked. */
  reachable: boolean;
  /** The variable to set when it is not reachable. */
  needs?: string;
}

export interface ModelListing {
  pricesDate: string;
  models: ModelEntry[];
  /** Ollama, and the server at LOCAL_LLM_URL if that is set. */
  servers: { provider: "ollama" | "local"; origin: string; answered: boolean }[];
}

export async function listModels(settings: ModelSettings): Promise<ModelListing> {
  const providers = (["local", "ollama"] as const).filter((each) => !missingVariable(each, settings.variables));
  const asked = await Promise.all(providers.map((provider) => askServer(provider, settings)));
  const models = [
    ...[...MODELS.keys()].map((name) => knownEntry(name, "text", settings)),
    ...[...IMAGE_MODELS.keys()].map((name) => knownEntry(name, "image", settings)),
    ...asked.flatMap((answer) => answer.models),
  ];
  return { pricesDate: PRICES_DATE, models, servers: asked.map((answer) => answer.server) };
}

function knownEntry(name: string, kind: ModelKind, settings: ModelSettings): ModelEntry {
  const target = parseTarget(name, settings, kind);
  const needs = missingVariable(target.provider, settings.variables);
  const aliases = [...ALIASES.keys(), ...IMAGE_ALIASES.keys()].filter(
    (alias) => (ALIASES.get(alias) ?? IMAGE_ALIASES.get(alias)?.model) === name,
  );
  const price = priceOf(target, settings, false);
  return { name, kind, aliases, price, window: MODELS.get(name)?.window, reachable: !needs, needs };
}

async function askServer(
  provider: "ollama" | "local",
  settings: ModelSettings,
): Promise<{ server: ModelListing["servers"][number]; models: ModelEntry[] }> {
  const endpoint = endpointOf(provider, settings.variables);
  const served = await (provider === "ollama" ? ollamaModels : localModels)(endpoint);
  const models = (served ?? []).map(({ id, window, isCloud }): ModelEntry => {
    const target = parseTarget(`${provider}/${id}`, settings);
    const price = priceOf(target, settings, endpoint.isPrivate && !isCloud);
    return { name: target.name, kind: "text", aliases: [], price, window, reachable: true };
  });
  return { server: { provider, origin: endpoint.url.origin, answered: served !== undefined }, models };
}
