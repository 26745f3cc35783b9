import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { AgentServices } from "../../agent/builtin.js";
import { codeOf } from "../../base/errors.js";
import type { Converted, Source } from "./convert.js";
import { download } from "./download.js";

const SECONDS_MAX = 45;
const HEAP_MEGABYTES_MAX = 1024;

export interface LoadedPage extends Converted {
  url: string;
  status: number;
}

/** Downloads and converts a page within the limits of time and memory. */
export async function loadPage(
  agent: AgentServices,
  address: URL,
  { isSearch, signal }: { isSearch: boolean; signal: AbortSignal },
): Promise<LoadedPage> {
  const timeout = AbortSignal.timeout(SECONDS_MAX * 1000);
  const either = AbortSignal.any([signal, timeout]);
  try {
    const { status, ...source } = await download(agent, address, either);
    return { ...(await convertInThread({ ...source, isSearch }, either)), url: source.url, status };
  } catch (error) {
    if (timeout.aborted) throw new Error(`The page took over ${SECONDS_MAX} seconds. Try later, or use curl.`);
    if (codeOf(error) !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
    throw new Error(`The page needs over ${HEAP_MEGABYTES_MAX} MB of memory. Save it with curl -o and use grep.`);
  }
}

/** A thread for each page: its memory goes back when it ends, and it can be stopped at any point. */
async function convertInThread(source: Source, signal: AbortSignal): Promise<Converted> {
  const worker = new Worker(new URL("page-worker.js", import.meta.url), {
    workerData: source,
    // Those of a program that embeds us, such as --input-type, need not suit a worker.
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MEGABYTES_MAX, maxYoungGenerationSizeMb: 4 },
  });
  try {
    const [converted] = await once(worker, "message", { signal });
    return converted as Converted;
  } finally {
    void worker.on("error", () => {}).terminate();
  }
}
