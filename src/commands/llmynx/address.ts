import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { AgentServices } from "../../agent/builtin.js";
import { absolutePath, runAsAgent } from "../agent-script.js";

const DEFAULT_SEARCH_URL = "https://html.duckduckgo.com/html/?q=%s";
/** Starts as a path does, names a page with no host before it, or starts with a word that cannot be a host. */
const PATH = /^[./]|^[^/:]+\.(html?|txt|json|md)([?#]|$)|^(?!localhost\b)[\w-]+(\/|$)/i;
const HOST_AND_PORT = /^[\w.-]+:\d+([/?#]|$)/;
/** Servers at such addresses seldom have a certificate. */
const PLAIN_HTTP = /^(localhost\b|[\d.]+([:/?#]|$)|\[|[\w.-]+:(?!443\b)\d)/i;

/** The URL that the agent means by `address`. `setup.py` and `main.rs` are names of hosts too, but a file comes first. */
export async function locate(agent: AgentServices, address: string, cwd: string): Promise<URL> {
  const path = absolutePath(agent, address, cwd);
  if (address.startsWith("~/")) return parseAddress(path, cwd);
  const isFile =
    !address.includes(":") && (await runAsAgent(agent, '[ ! -f "$1" ] || echo yes', { args: [path] })).length > 0;
  return isFile ? pathToFileURL(path) : parseAddress(address, cwd);
}

/** The URL that `address` looks like, when typed in the folder `cwd`. */
export function parseAddress(address: string, cwd: string): URL {
  if (PATH.test(address)) {
    const [, path = "", fragment = ""] = /^([^#]*)(.*)$/s.exec(address) ?? [];
    return new URL(fragment, pathToFileURL(resolve(cwd, path)));
  }
  const hasScheme = /^[a-z][\w+.-]*:/i.test(address) && !HOST_AND_PORT.test(address);
  const url = URL.parse(hasScheme ? address : `${PLAIN_HTTP.test(address) ? "http" : "https"}://${address}`);
  if (!url || !/^(https?|file):$/.test(url.protocol)) {
    throw new Error(`${address} is not an http, https or file address. To look it up, use llmynx search.`);
  }
  return url;
}

export function searchAddress(words: string, template = DEFAULT_SEARCH_URL): URL {
  const url = URL.parse(template.replaceAll("%s", encodeURIComponent(words)));
  if (!url || !/^https?:$/.test(url.protocol) || !template.includes("%s")) {
    throw new Error("SEARCH_URL must be an http or https address with %s where the words go.");
  }
  return url;
}
