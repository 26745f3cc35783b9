import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import type { AgentServices } from "../../agent/builtin.js";
import { runAsAgent } from "../agent-script.js";
import { reasonOf, requireNetwork } from "../network.js";
import { get } from "./http.js";
import READ_FILE from "./read-file.sh";

const MEGABYTES_MAX = 16;
const BYTES_MAX = MEGABYTES_MAX * 2 ** 20;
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
  try {
    const { body, ...answer } = await get(url, signal);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body as AsyncIterable<Uint8Array>) {
      chunks.push(chunk);
      if ((size += chunk.length) > BYTES_MAX) break;
    }
    // A body with no stated length seems complete when it is cut off.
    signal.throwIfAborted();
    return { ...answer, url: answer.url + url.hash, bytes: Buffer.concat(chunks) };
  } catch (error) {
    throw new Error(`Could not load from ${url.origin}: ${reasonOf(error)}. Check the address, or try curl -v.`);
  }
}
