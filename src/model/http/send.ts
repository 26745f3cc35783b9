import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { type Endpoint, urlAt } from "../endpoint.js";
import { poolOf } from "./pool.js";

/** Node's own 250 ms for each of a host's addresses is too short for a distant server. */
const CONNECT_LIMITS = { timeout: 30_000, autoSelectFamilyAttemptTimeout: 2000 };
/** A model on a CPU can read a long prompt for most of an hour before its first word. */
const STALL_LIMIT_MS = { private: 3_600_000, hosted: 900_000 };
const REDIRECTS_MAX = 3;
const ERROR_BYTES_MAX = 64 * 1024;
const JSON_BYTES_MAX = 16 * 1024 * 1024;

/** The server answered with a status other than success, or with a web page. */
export class HttpFailure extends Error {
  constructor(
    readonly status: number,
    readonly headers: IncomingHttpHeaders,
    readonly body: string,
  ) {
    super(`HTTP ${status}`);
  }
}

/** The request was not sent, or not in full, so no model saw it. */
export class ConnectFailure extends Error {}

export interface HttpRequest {
  url: URL;
  /** JSON. Without it the request is a GET. */
  body?: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Resolves with a successful response. Redirects are followed within the origin only, since the key goes along. */
export async function send(endpoint: Endpoint, request: HttpRequest): Promise<IncomingMessage> {
  for (let { url } = request, redirects = 0; ; redirects++) {
    const response = await exchange(endpoint, { ...request, url });
    const { statusCode = 0, headers } = response;
    const isPage = headers["content-type"]?.startsWith("text/html");
    if (statusCode >= 200 && statusCode < 300 && !isPage) return response;
    const text = await readText(response, ERROR_BYTES_MAX).catch(() => "");
    const body = isPage && /^\s*</.test(text) ? "a web page" : text;
    const next = (statusCode === 307 || statusCode === 308) && URL.parse(headers.location ?? "", url.href);
    if (!next || next.origin !== url.origin || redirects === REDIRECTS_MAX) {
      throw new HttpFailure(statusCode, headers, body);
    }
    url = next;
  }
}

export function post(endpoint: Endpoint, path: string, body: object, signal?: AbortSignal): Promise<IncomingMessage> {
  return send(endpoint, { url: urlAt(endpoint, path), body: JSON.stringify(body), signal });
}

/** Asks a server about itself. Undefined if it gives no JSON in time. */
export async function probe<Answer>(
  endpoint: Endpoint,
  path: string,
  limitMs: number,
  body?: object,
): Promise<Answer | undefined> {
  try {
    const request = { url: urlAt(endpoint, path), body: JSON.stringify(body), signal: AbortSignal.timeout(limitMs) };
    return (JSON.parse(await readText(await send(endpoint, request), JSON_BYTES_MAX)) as Answer | null) ?? undefined;
  } catch {
    return undefined;
  }
}

async function readText(response: IncomingMessage, bytesMax: number): Promise<string> {
  let text = "";
  for await (const chunk of response.setEncoding("utf8")) {
    text += chunk as string;
    if (text.length > bytesMax) break;
  }
  return text;
}

function exchange(endpoint: Endpoint, { url, body, headers, signal }: HttpRequest): Promise<IncomingMessage> {
  const secure = url.protocol === "https:";
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let sent = false;
    let response: IncomingMessage | undefined;
    const outgoing = poolOf(endpoint).request(url, {
      method: body === undefined ? "GET" : "POST",
      headers: {
        "user-agent": "naisys",
        ...(body !== undefined && { "content-type": "application/json" }),
        ...headers,
        ...endpoint.headers,
      },
      ...CONNECT_LIMITS,
    });
    const giveUp = (error: Error): void => void (response ?? outgoing).destroy(error);
    // Node's own `signal` option can raise an uncaught error on a connection that is going back to its pool.
    const abort = (): void => giveUp(Object.assign(new Error("cancelled"), { code: "ABORT_ERR" }));
    signal?.addEventListener("abort", abort);
    outgoing.on("close", () => signal?.removeEventListener("abort", abort));
    outgoing.on("socket", (socket) => {
      const onConnect = (): unknown => socket.setTimeout(STALL_LIMIT_MS[endpoint.isPrivate ? "private" : "hosted"]);
      if (socket.connecting) socket.once(secure ? "secureConnect" : "connect", onConnect);
      else onConnect();
    });
    outgoing.on("finish", () => (sent = !outgoing.socket?.errored));
    outgoing.on("timeout", () => giveUp(new Error("the server stayed silent")));
    outgoing.on("error", (error: NodeJS.ErrnoException) =>
      reject(sent ? error : new ConnectFailure(error.code ?? error.message)),
    );
    outgoing.on("response", (incoming) => resolve((response = incoming)));
    outgoing.end(body);
  });
}
