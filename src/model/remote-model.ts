import type { Adapter, Complete, Connection } from "./adapters/adapter.js";
import type { Provider } from "./endpoint.js";
import { toModelError } from "./failures.js";
import { portableHistory } from "./history.js";
import { costOf, type Tariff, worstCostOf } from "./pricing.js";
import { finishReply } from "./reply.js";
import type { Model, ModelError, ModelReply, ModelRequest } from "./types.js";

const ADAPTERS: Readonly<Record<Provider, () => Promise<Adapter>>> = {
  openai: () => import("./adapters/responses.js"),
  anthropic: () => import("./adapters/messages.js"),
  google: () => import("./adapters/gemini.js"),
  ollama: () => import("./adapters/ollama.js"),
  local: () => import("./adapters/chat.js"),
};

export interface RemoteModelOptions extends Connection {
  name: string;
  tariff: Tariff;
  window?: number;
  onNotice?: (text: string) => void;
}

const STALE_REASONING = /signature|encrypted.content|thinking.{0,20}block|item.{0,80}reasoning/i;
/** Local servers answer 500 to a schema that they cannot turn into a grammar. */
const NO_SCHEMA = /schema|grammar|response_format/i;
const NO_EFFORT = /reasoning|thinking|\bthink\b|effort/i;

/** A model behind one of the adapters. Where a server refuses an optional part of a request, it goes without. */
export function remoteModel(options: RemoteModelOptions): Model {
  const { name, tariff, window, endpoint, onNotice } = options;
  let adapter: Complete | undefined;
  let takesEffort = true;
  /** Native items that the provider no longer accepts, as after a change of key or of the history before them. */
  let stale = new Set<string>();

  const replays = ({ model, items }: { model: string; items: unknown[] }): boolean =>
    model === name && (stale.size === 0 || !stale.has(JSON.stringify(items)));

  /** A plainer request that may pass where this one was refused. */
  function plainer(request: ModelRequest, { kind, message, details }: ModelError): ModelRequest | undefined {
    if (details.mayBeBilled || kind === "account" || kind === "overflow") return undefined;
    const complaint = message.replace(name, "");
    if (request.jsonSchema && (kind === "rejected" || NO_SCHEMA.test(complaint))) {
      return { ...request, jsonSchema: undefined };
    }
    if (kind !== "rejected") return undefined;
    const natives = request.messages.flatMap((each) => (each.role === "assistant" && each.native) || []);
    if (STALE_REASONING.test(complaint) && natives.some(replays)) {
      stale = new Set(natives.map(({ items }) => JSON.stringify(items)));
      return request;
    }
    const blamesEffort = request.reasoningEffort && NO_EFFORT.test(complaint);
    return blamesEffort ? { ...request, reasoningEffort: undefined } : undefined;
  }

  async function attempt(request: ModelRequest): Promise<ModelReply> {
    const { system, signal, tool, toolChoice } = request;
    adapter ??= (await ADAPTERS[endpoint.provider]()).connect(options);
    try {
      const raw = await adapter({
        ...request,
        system: system.toWellFormed(),
        messages: portableHistory(request, replays),
      });
      const unasked = (!tool || toolChoice === "none") && raw.calls.length > 0;
      return finishReply(name, unasked ? { ...raw, calls: [], items: undefined } : raw);
    } catch (error) {
      signal?.throwIfAborted();
      const failure = toModelError(error, name, endpoint);
      const next = plainer(request, failure);
      if (!next) throw failure;
      const reply = await attempt(next);
      if (takesEffort && next.reasoningEffort !== request.reasoningEffort) {
        takesEffort = false;
        onNotice?.(`${name} does not take reasoningEffort, so it runs without.`);
      }
      return reply;
    }
  }

  return {
    name,
    window,
    cost: (usage) => costOf(tariff, usage),
    worstCost: (bounds) => worstCostOf(tariff, bounds),
    complete: (request) => attempt(takesEffort ? request : { ...request, reasoningEffort: undefined }),
  };
}
