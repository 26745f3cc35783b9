import { UsageError } from "../base/errors.js";
import { likelyMeant } from "../base/spelling.js";
import { ALIASES, IMAGE_ALIASES, IMAGE_MODELS, MODELS, OPENAI_LONG_CONTEXT } from "./catalogue.js";
import { type Endpoint, endpointOf, isProvider, missingVariable, type Provider, valueOf } from "./endpoint.js";
import { FREE, type Tariff } from "./pricing.js";
import { type ModelSettings, type Price, NoPriceError } from "./types.js";

export type ModelKind = "text" | "image";

/** What a model's name means. */
export interface Target {
  provider: Provider;
  /** The provider's own name for it. Empty for `local` with no LOCAL_LLM_NAME. */
  id: string;
  name: string;
  written: string;
  isAlias: boolean;
}

export class MissingSettingError extends UsageError {}

export function parseTarget(written: string, { variables }: ModelSettings, kind: ModelKind = "text"): Target {
  const lower = written.trim().toLowerCase();
  const successor = kind === "text" ? ALIASES.get(lower) : IMAGE_ALIASES.get(lower)?.model;
  const known = MODELS.has(lower) || IMAGE_MODELS.has(lower);
  const [prefix = "", ...rest] = (successor ?? (known ? lower : written.trim())).split("/");
  const provider = prefix.toLowerCase();
  const id = rest.join("/") || (provider === "local" ? (valueOf(variables, "LOCAL_LLM_NAME") ?? "") : undefined);
  const fitsKind = kind === "text" ? !IMAGE_MODELS.has(lower) : provider === "openai" && !MODELS.has(lower);
  if (!isProvider(provider) || id === undefined || !fitsKind) throw unknownName(written, kind);
  return { provider, id, name: id ? `${provider}/${id}` : provider, written, isAlias: successor !== undefined };
}

function unknownName(written: string, kind: ModelKind): UsageError {
  const [what, names, forms] =
    kind === "text"
      ? [
          "a model for text",
          ["auto", "local", ...MODELS.keys(), ...ALIASES.keys()],
          "openai/ID, anthropic/ID, google/ID, ollama/ID, local, local/ID, script/FILE or auto",
        ]
      : ["an image model", [...IMAGE_MODELS.keys(), ...IMAGE_ALIASES.keys()], "openai/ID"];
  return new UsageError(
    `"${written}" is not ${what}.${suggestion(written, names)} Write ${forms}; \`naisys models\` lists them.`,
  );
}

/** Allows enough slips to find another version of a model too. */
function suggestion(written: string, names: string[]): string {
  const idOf = (name: string): string => name.replace(/^.*\//, "");
  const id = likelyMeant(idOf(written), names.map(idOf), idOf(written).length / 3);
  const close = names.find((name) => idOf(name) === id);
  return close ? ` Did you mean ${close}?` : "";
}

export function requireEndpoint({ provider, written }: Target, { variables }: ModelSettings): Endpoint {
  const missing = missingVariable(provider, variables);
  if (missing)
    throw new MissingSettingError(`The model ${written} needs ${missing}. Set it in .env or the environment.`);
  return endpointOf(provider, variables);
}

/** Ollama passes these on to ollama.com. */
export const isCloudName = (id: string): boolean => /[:-]cloud$/i.test(id);

/** Whether the model runs on the user's own machines, as far as its name and the settings tell. */
export function isSelfHosted({ provider, id }: Target, { variables }: ModelSettings): boolean {
  if ((provider !== "local" && provider !== "ollama") || isCloudName(id)) return false;
  return missingVariable(provider, variables) !== undefined || endpointOf(provider, variables).isPrivate;
}

export function priceOf(target: Target, settings: ModelSettings, selfHosted: boolean): Price | undefined {
  const { provider, id, name, written } = target;
  const isDefaultLocal = provider === "local" && id === (valueOf(settings.variables, "LOCAL_LLM_NAME") ?? "");
  const given = new Map(Object.entries(settings.prices ?? {}).map(([key, price]) => [key.toLowerCase(), price]));
  // A model that would count as free takes any price that can be meant for it. A hosted one needs its own.
  const looser = selfHosted ? [id, provider] : isDefaultLocal ? ["local"] : [];
  const own = [written, name, ...looser].map((key) => given.get(key.trim().toLowerCase()));
  return own.find(Boolean) ?? MODELS.get(name)?.price ?? IMAGE_MODELS.get(name) ?? (selfHosted ? FREE : undefined);
}

export function tariffOf(target: Target, settings: ModelSettings, selfHosted = isSelfHosted(target, settings)): Tariff {
  const { provider, name } = target;
  const price = priceOf(target, settings, selfHosted);
  if (!price) {
    const hint = suggestion(name, [...MODELS.keys(), ...IMAGE_MODELS.keys()]);
    throw new NoPriceError(
      `No price is known for ${name}, so the spend limit could not hold.${hint} ` +
        "Add its dollars per million tokens to the agent file:\n" +
        `modelPrices:\n  ${JSON.stringify(name)}: {input: DOLLARS, output: DOLLARS}`,
    );
  }
  if (provider === "openai") return { price, cacheWrites: "always", longContext: OPENAI_LONG_CONTEXT };
  if (provider === "anthropic") return { price, cacheWrites: "onRequest", longContext: MODELS.get(name)?.longContext };
  // A reseller such as OpenRouter passes on its providers' premium.
  return provider === "local" && !selfHosted ? { price, cacheWrites: "always" } : { price };
}
