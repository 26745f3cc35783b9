import { UsageError } from "../base/errors.js";
import type { Variables } from "../base/variables.js";
import { isPrivate, ollamaUrl } from "./address.js";

export type Provider = "openai" | "anthropic" | "google" | "ollama" | "local";

interface ProviderFacts {
  urlVariable: string;
  defaultUrl?: string;
  keyVariables: string[];
  /** Absent where the key is a bearer token. */
  keyHeader?: string;
  needsKey?: true;
}

const PROVIDERS: Readonly<Record<Provider, ProviderFacts>> = {
  openai: {
    urlVariable: "OPENAI_BASE_URL",
    defaultUrl: "https://api.openai.com/v1",
    keyVariables: ["OPENAI_API_KEY"],
    needsKey: true,
  },
  anthropic: {
    urlVariable: "ANTHROPIC_BASE_URL",
    defaultUrl: "https://api.anthropic.com",
    keyVariables: ["ANTHROPIC_API_KEY"],
    keyHeader: "x-api-key",
    needsKey: true,
  },
  google: {
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    defaultUrl: "https://generativelanguage.googleapis.com",
    keyVariables: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
    keyHeader: "x-goog-api-key",
    needsKey: true,
  },
  ollama: { urlVariable: "OLLAMA_HOST", defaultUrl: "127.0.0.1", keyVariables: [] },
  local: { urlVariable: "LOCAL_LLM_URL", keyVariables: ["LOCAL_LLM_API_KEY"] },
};

export interface Endpoint {
  provider: Provider;
  url: URL;
  urlVariable: string;
  isPrivate: boolean;
  key?: string;
  keyVariable?: string;
  /** The only credentials that this endpoint is ever sent. */
  headers: Readonly<Record<string, string>>;
}

export const isProvider = (word: string): word is Provider => Object.hasOwn(PROVIDERS, word);

export const valueOf = (variables: Variables, name: string): string | undefined => variables[name]?.trim() || undefined;

/** The variable that must be set before this provider can be called, if any. */
export function missingVariable(provider: Provider, variables: Variables): string | undefined {
  const { urlVariable, defaultUrl, keyVariables, needsKey } = PROVIDERS[provider];
  if (!defaultUrl && !valueOf(variables, urlVariable)) return urlVariable;
  return needsKey && !keyVariables.some((name) => valueOf(variables, name)) ? keyVariables[0] : undefined;
}

export function endpointOf(provider: Provider, variables: Variables): Endpoint {
  const { urlVariable, defaultUrl = "", keyVariables, keyHeader } = PROVIDERS[provider];
  const url = parseUrl(provider, valueOf(variables, urlVariable) ?? defaultUrl);
  const keyVariable = keyVariables.find((name) => valueOf(variables, name)) ?? keyVariables[0];
  const key = keyVariable && valueOf(variables, keyVariable);
  if (key && /[^ -~]/.test(key)) {
    throw new UsageError(`${keyVariable} holds a line break or another character that no key has. Paste it again.`);
  }
  const headers = key ? { [keyHeader ?? "authorization"]: keyHeader ? key : `Bearer ${key}` } : {};
  return { provider, url, urlVariable, isPrivate: isPrivate(url), key, keyVariable, headers };
}

function parseUrl(provider: Provider, written: string): URL {
  let url = URL.parse(provider === "ollama" ? ollamaUrl(written) : written);
  // A bare `localhost:8080` can only mean plain HTTP. A public host is never guessed to.
  const plain = written.includes("://") ? null : URL.parse(`http://${written}`);
  if (provider !== "ollama" && plain && isPrivate(plain) && /:\d/.test(written)) url = plain;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UsageError(`${PROVIDERS[provider].urlVariable} is not a URL. Write it like http://localhost:8080.`);
  }
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, "");
  if (url.pathname === "/" && (provider === "local" || provider === "openai")) url.pathname = "/v1";
  return url;
}

/** `path` under the endpoint, keeping any query that the user gave. */
export function urlAt({ url }: Endpoint, path: string): URL {
  const joined = new URL(url);
  joined.pathname = url.pathname.replace(/\/$/, "") + path;
  return joined;
}
