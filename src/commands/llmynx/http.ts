import type { IncomingMessage } from "node:http";
import { unescape } from "node:querystring";
import { pipeline, type Readable } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";

const REDIRECTS_MAX = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; llmynx)",
  accept: "text/html, text/markdown;q=0.9, text/plain;q=0.9, application/json;q=0.9, */*;q=0.5",
  "accept-encoding": "gzip, br",
};
/** Node's own 250 ms for each of a host's addresses is too short for a distant server. */
const CONNECTION = { agent: false, autoSelectFamilyAttemptTimeout: 2000, maxHeaderSize: 2 ** 17 };

export interface Answer {
  /** After redirects, with no password or fragment. */
  url: string;
  status: number;
  type: string;
  /** Decompressed. */
  body: Readable;
}

/** A GET. `fetch` would do, but loading it costs more memory than the rest of an ordinary page's handling. */
export async function get(address: URL, signal: AbortSignal): Promise<Answer> {
  const login = Buffer.from(unescape(`${address.username}:${address.password}`)).toString("base64");
  for (let next = address, redirects = 0; redirects <= REDIRECTS_MAX; redirects++) {
    const url = next.origin + next.pathname + next.search;
    const logsIn = address.username && next.origin === address.origin;
    const response = await request(url, logsIn ? { ...HEADERS, authorization: `Basic ${login}` } : HEADERS, signal);
    const { statusCode: status = 0, headers } = response;
    if (!REDIRECTS.includes(status) || !headers.location) {
      return { url, status, type: headers["content-type"] ?? "", body: decompressed(response) };
    }
    response.destroy();
    next = new URL(Buffer.from(headers.location, "latin1").toString(), url);
    if (!/^https?:$/.test(next.protocol)) throw new Error("it redirects to an address that is not http or https");
  }
  throw new Error(`it redirects over ${REDIRECTS_MAX} times`);
}

function request(url: string, headers: Record<string, string>, signal: AbortSignal): Promise<IncomingMessage> {
  // `import` would read every export of node:http, and on newer Node one of them loads `fetch`.
  const http = url.startsWith("https:")
    ? process.getBuiltinModule("node:https")
    : process.getBuiltinModule("node:http");
  return new Promise((resolve, reject) => {
    http.get(url, { ...CONNECTION, headers, signal }, resolve).on("error", reject);
  });
}

function decompressed(response: IncomingMessage): Readable {
  const coding = response.headers["content-encoding"] ?? "";
  if (!/gzip|deflate|br/i.test(coding)) return response;
  // As in browsers, a body may be empty or lack its trailer.
  const decoder = /br/i.test(coding)
    ? createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })
    : createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
  // A failure reaches whoever reads the result.
  return pipeline(response, decoder, () => {});
}
