import { UsageError } from "../base/errors.js";
import { AUTO_MODELS, MODELS } from "./catalogue.js";
import { endpointOf, missingVariable } from "./endpoint.js";
import { imageModel } from "./image.js";
import { remoteModel } from "./remote-model.js";
import { readScript, scriptFileOf, scriptModel } from "./script.js";
import { bestOllamaModel, type Location, locate } from "./servers.js";
import {
  isSelfHosted,
  MissingSettingError,
  type ModelKind,
  parseTarget,
  requireEndpoint,
  type Target,
  tariffOf,
} from "./target.js";
import type { ImageModel, Model, ModelSettings } from "./types.js";

export { listModels, type ModelEntry, type ModelListing } from "./list.js";

/** `auto` found nothing to run. */
export class NoModelError extends UsageError {
  constructor() {
    super(
      "No model is set up. Put OPENAI_API_KEY, ANTHROPIC_API_KEY or GOOGLE_API_KEY in .env,\n" +
        "or set LOCAL_LLM_URL there to an OpenAI-compatible server, such as http://localhost:8080/v1,\n" +
        "or start Ollama and pull a model. `naisys models` shows what can be reached.",
    );
  }
}

export const isAuto = (name: string): boolean => name.trim().toLowerCase() === "auto";

const configuredModel = ({ variables }: ModelSettings): string | undefined =>
  AUTO_MODELS.find(([provider]) => !missingVariable(provider, variables))?.[1];

async function runningOllamaModel({ variables }: ModelSettings): Promise<string | undefined> {
  const id = await bestOllamaModel(endpointOf("ollama", variables));
  return id && `ollama/${id}`;
}

export async function resolveModel(name: string, settings: ModelSettings): Promise<Model> {
  const file = scriptFileOf(name);
  if (file) return scriptModel(file, settings);
  const chosen = isAuto(name) ? (configuredModel(settings) ?? (await runningOllamaModel(settings))) : name;
  if (chosen === undefined) throw new NoModelError();
  const target = parseTarget(chosen, settings);
  return openModel(target, await locate(requireEndpoint(target, settings), target.id), settings);
}

/** A model that keeps what it is told on the user's own machines, if they have one. */
export async function resolvePrivateModel(settings: ModelSettings): Promise<Model | undefined> {
  const { variables } = settings;
  const candidates = [
    () => (missingVariable("local", variables) ? undefined : "local"),
    () => (endpointOf("ollama", variables).isPrivate ? runningOllamaModel(settings) : undefined),
  ];
  for (const candidate of candidates) {
    const name = await candidate();
    const target = name && parseTarget(name, settings);
    if (!target || !isSelfHosted(target, settings)) continue;
    const location = await locate(requireEndpoint(target, settings), target.id);
    if (!location.served?.isCloud) return openModel(target, location, settings);
  }
  return undefined;
}

export function resolveImageModel(name: string, settings: ModelSettings): ImageModel {
  const target = parseTarget(name, settings, "image");
  const model = imageModel(target, requireEndpoint(target, settings), tariffOf(target, settings).price);
  announce(target, settings);
  return model;
}

/** What is wrong with a model's name and settings, without using the network. */
export function checkModel(
  name: string,
  settings: ModelSettings,
  kind: ModelKind,
): { errors: string[]; warnings: string[] } {
  const problems = { errors: [] as string[], warnings: [] as string[] };
  try {
    const file = kind === "text" && scriptFileOf(name);
    const chosen = kind === "text" && isAuto(name) ? configuredModel(settings) : name;
    if (file) readScript(file, settings);
    else if (chosen === undefined) {
      problems.warnings.push("The model auto finds no API key and no LOCAL_LLM_URL, so it needs a running Ollama.");
    } else {
      const target = parseTarget(chosen, settings, kind);
      tariffOf(target, settings);
      requireEndpoint(target, settings);
    }
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    problems[error instanceof MissingSettingError ? "warnings" : "errors"].push(error.message);
  }
  return problems;
}

function announce({ isAlias, written, name }: Target, { onNotice }: ModelSettings): void {
  if (isAlias) onNotice?.(`${written} is retired; running its successor, ${name}.`);
}

function openModel(target: Target, { endpoint, served }: Location, settings: ModelSettings): Model {
  const { name } = target;
  const selfHosted = isSelfHosted(target, settings) && !served?.isCloud;
  const tariff = tariffOf(target, settings, selfHosted);
  const longest = served?.window ?? MODELS.get(name)?.window;
  const asked = endpoint.provider === "ollama" ? settings.contextTokens : undefined;
  const contextTokens = asked && Math.min(asked, longest ?? asked);
  const id = target.id || (served?.id ?? "default");
  announce(target, settings);
  const window = contextTokens ?? longest;
  return remoteModel({ name, id, endpoint, tariff, window, contextTokens, onNotice: settings.onNotice });
}
