// What Ollama and OpenAI-compatible servers say about their own models.
import type { Endpoint } from "./endpoint.js";
import { probe } from "./http/send.js";
import { isCloudName } from "./target.js";

interface ServedModel {
  id: string;
  window?: number;
  /** Ollama passes its calls on to another host. */
  isCloud: boolean;
  /** Such as `completion` and `tools`, where the server tells. */
  capabilities?: string[];
}

export interface Location {
  endpoint: Endpoint;
  served?: ServedModel;
}

/** A server that is slower than this is used without its answer. */
const PROBE_LIMIT_MS = 2000;

interface ListedModel {
  id?: unknown;
  meta?: { n_ctx?: unknown };
  max_model_len?: unknown;
  context_length?: unknown;
}

interface OllamaModel {
  name?: unknown;
  remote_host?: string;
  capabilities?: string[];
  model_info?: Record<string, unknown>;
}

const listOf = <Item>(items: Item[] | undefined): Item[] => (Array.isArray(items) ? items.filter(Boolean) : []);
const tokenCount = (value: unknown): number | undefined => (typeof value === "number" && value > 0 ? value : undefined);

/** Undefined when the server does not answer. */
export async function localModels(endpoint: Endpoint): Promise<ServedModel[] | undefined> {
  const answer = await probe<{ data?: ListedModel[] }>(endpoint, "/models", PROBE_LIMIT_MS);
  if (!answer) return undefined;
  return listOf(answer.data).flatMap(({ id, meta, max_model_len, context_length }) => {
    const window = tokenCount(meta?.n_ctx ?? max_model_len ?? context_length);
    return typeof id === "string" ? { id, window, isCloud: isCloudName(id) } : [];
  });
}

/** Newest first. Undefined when Ollama does not answer. */
export async function ollamaModels(endpoint: Endpoint): Promise<ServedModel[] | undefined> {
  const answer = await probe<{ models?: OllamaModel[] }>(endpoint, "/api/tags", PROBE_LIMIT_MS);
  if (!answer) return undefined;
  return listOf(answer.models).flatMap(({ name, remote_host }) =>
    typeof name === "string" ? { id: name, isCloud: Boolean(remote_host) || isCloudName(name) } : [],
  );
}

async function describeOllamaModel(endpoint: Endpoint, id: string): Promise<ServedModel | undefined> {
  const answer = await probe<OllamaModel>(endpoint, "/api/show", PROBE_LIMIT_MS, { model: id });
  if (!answer?.model_info && !answer?.remote_host) return undefined;
  const { model_info: facts = {}, remote_host, capabilities } = answer;
  const window = tokenCount(facts[`${String(facts["general.architecture"])}.context_length`]);
  return { id, window, isCloud: Boolean(remote_host) || isCloudName(id), capabilities };
}

/** Ollama's newest model that runs on its own machine and can chat, preferring one that calls tools. */
export async function bestOllamaModel(endpoint: Endpoint): Promise<string | undefined> {
  let withoutTools: string | undefined;
  for (const { id, isCloud } of (await ollamaModels(endpoint)) ?? []) {
    if (isCloud) continue;
    const { capabilities = ["completion"] } = (await describeOllamaModel(endpoint, id)) ?? {};
    if (!capabilities.includes("completion")) continue;
    if (capabilities.includes("tools")) return id;
    withoutTools ??= id;
  }
  return withoutTools;
}

/** How to reach a model, and what its server says of it. Hosted APIs are not asked. */
export async function locate(endpoint: Endpoint, id: string): Promise<Location> {
  if (endpoint.provider === "ollama") return { endpoint, served: await describeOllamaModel(endpoint, id) };
  if (endpoint.provider !== "local" || !endpoint.isPrivate) return { endpoint };
  const models = (await localModels(endpoint)) ?? [];
  // llama-server runs its one model under any name.
  const served = models.find((model) => model.id === id) ?? (!id || models.length === 1 ? models[0] : undefined);
  if (models.length === 0 || served?.window) return { endpoint, served };
  // LOCAL_LLM_URL may be Ollama's /v1, which silently drops most of a long context. Its own API does not.
  const url = new URL(endpoint.url);
  url.pathname = url.pathname.replace(/\/v1$/, "");
  const ollama: Endpoint = { ...endpoint, provider: "ollama", url };
  const ollamaId = id || (await bestOllamaModel(ollama)) || (served?.id ?? "");
  const described = await describeOllamaModel(ollama, ollamaId);
  return described ? { endpoint: ollama, served: described } : { endpoint, served };
}
