import type { Agent, ClientRequest, IncomingMessage, RequestOptions } from "node:http";
import type { Endpoint } from "../endpoint.js";

/** Well under any server's own limit. Most commands end sooner, and so save a TLS handshake. */
const IDLE_LIMIT_MS = 1000;

/**
 * An endpoint's connections. A server may close an idle one just as it is reused, and that cannot be told from a call
 * that was received, and so may be billed. So a server that does it once, or is known to, gets a new one each time.
 */
class Pool {
  private readonly http: typeof import("node:http") | typeof import("node:https");
  private readonly agent: Agent;
  private reuses = true;

  constructor(secure: boolean) {
    // `import` would read every export of node:http, and on newer Node one of them loads undici.
    this.http = secure ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
    const { options } = this.http.globalAgent as Agent & { options: object };
    this.agent = new this.http.Agent({ ...options, keepAlive: true, timeout: IDLE_LIMIT_MS });
  }

  request(url: URL, options: RequestOptions): ClientRequest {
    const outgoing = this.http.request(url, { ...options, agent: this.agent });
    if (!this.reuses) outgoing.setHeader("connection", "close");
    return outgoing
      .on("response", ({ headers }) => {
        if (headers.server === "llama.cpp") this.stopReusing();
      })
      .on("error", (error: NodeJS.ErrnoException) => {
        if (outgoing.reusedSocket && error.code !== "ABORT_ERR") this.stopReusing();
      });
  }

  private stopReusing(): void {
    this.reuses = false;
    this.agent.maxFreeSockets = 0;
    for (const socket of Object.values(this.agent.freeSockets).flat()) socket?.destroy();
  }
}

const pools = new WeakMap<Endpoint, Pool>();

export function poolOf(endpoint: Endpoint): Pool {
  const pool = pools.get(endpoint) ?? new Pool(endpoint.url.protocol === "https:");
  pools.set(endpoint, pool);
  return pool;
}

/** Hands back the connection of a reply that has said all, though its last bytes may not have come. */
export function release(response: IncomingMessage): void {
  if (!response.complete) response.socket.setTimeout(IDLE_LIMIT_MS).unref();
  response.resume();
}
