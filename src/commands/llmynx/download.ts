import { extname } from "node:path";
import { unescape } from "node:querystring";
import { fileURLToPath } from "node:url";
import type { AgentServices } from "../../agent/builtin.js";
import { runAsAgent } from "../agent-script.js";
import { reasonOf, requireNetwork } from "../network.js";
import READ_FILE from "./read-file.sh";

const MEGABYTES_MAX = 16;
const BYTES_MAX = MEGABYTES_MAX * 2 ** 20;
const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; llmynx)",
  accept: "text/html, text/markdown;q=0.9, text/plain;q=0.9, application/json;q=0.9, */*;q=0.5",
};
const FILE_TYPES: Record<string, string> = { ".htm": "text/html", ".html": "text/html", ".json": "application/json" };

export interface Download {
  /** After redirects. */
  url: string;
  status: number;
  type: string;
  bytes: Uint8Array;
}

export async function download(agent: AgentServices, url: URL, signal: AbortSignal): Promise<Download> {
  const isFile = url.protocol === "file:";
  if (!isFile) requireNetwork(agent);
  const { bytes, ...rest } = await (isFile ? readFile(agent, url, signal) : fetchPage(url, signal));
  if (bytes.length > BYTES_MAX)
    throw new Error(`The page is over ${MEGABYTES_MAX} MB. Save it with curl -o and use grep.`);
  return { bytes, ...rest };
}

async function readFile(agent: AgentServices, url: URL, signal: AbortSignal): Promise<Download> {
  const path = fileURLToPath(url);
  const hint =
    agent.sandbox && /^(\/var)?\/tmp\//.test(path) ? " Only your shell sees its /tmp: copy it to your home." : "";
  const bytes = await runAsAgent(agent, READ_FILE, { args: [path, `${BYTES_MAX + 1}`, hint], signal });
  return { url: url.href, status: 200, type: FILE_TYPES[extname(path).toLowerCase()] ?? "", bytes };
}

async function fetchPage(url: URL, signal: AbortSignal): Promise<Download> {
  // `fetch` refuses a password in the address, and drops this header on a redirect to another site.
  const login = Buffer.from(unescape(`${url.username}:${url.password}`)).toString("base64");
  const headers = url.username ? { ...HEADERS, authorization: `Basic ${login}` } : HEADERS;
  try {
    const response = await fetch(url.origin + url.pathname + url.search, { headers, signal });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      chunks.push(chunk);
      if ((size += chunk.length) > BYTES_MAX) break;
    }
    const type = response.headers.get("content-type") ?? "";
    return { url: response.url + url.hash, status: response.status, type, bytes: Buffer.concat(chunks) };
  } catch (error) {
    throw new Error(`Could not load from ${url.origin}: ${reasonOf(error)}. Check the address, or try curl -v.`);
  }
}
