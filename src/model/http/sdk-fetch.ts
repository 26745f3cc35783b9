import type { IncomingMessage } from "node:http";
import type { Endpoint } from "../endpoint.js";
import { release } from "./pool.js";
import { send } from "./send.js";

/** The SDKs add other headers from the environment, which may be meant for another endpoint. */
const PASSED_HEADERS = /^(accept|content-type|user-agent|anthropic-version|x-goog-api-client)$/;

/** `send` puts in the real key, so the SDKs never hold it, and never look for one of their own. */
export const PLACEHOLDER_KEY = "placeholder";
/** `send` has its own limits, on silence rather than on the whole call. */
export const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** The endpoint as an SDK takes it. Its query and password are put back on each request. */
export const baseUrlOf = ({ url }: Endpoint): string => url.origin + url.pathname.replace(/\/$/, "");

/** Runs one SDK call over `send`. A failed request comes out as `send` threw it, not as the SDK would reword it. */
export async function overHttp<Result>(
  endpoint: Endpoint,
  signal: AbortSignal | undefined,
  call: (transport: typeof fetch) => Promise<Result>,
): Promise<Result> {
  let failure: unknown;
  let response: IncomingMessage | undefined;
  const finished = new AbortController();
  const abort = (): void => finished.abort();
  const transport: typeof fetch = async (input, init) => {
    const url = new URL(input as string);
    const { username, password, searchParams } = endpoint.url;
    Object.assign(url, { username, password });
    for (const [name, value] of searchParams) url.searchParams.set(name, value);
    const headers = Object.fromEntries([...new Headers(init?.headers)].filter(([name]) => PASSED_HEADERS.test(name)));
    try {
      signal?.throwIfAborted();
      response = await send(endpoint, { url, headers, body: init?.body as string, signal: finished.signal });
      const body = response.iterator({ destroyOnReturn: false });
      return new Response(body, { headers: { "content-type": response.headers["content-type"] ?? "" } });
    } catch (error) {
      throw (failure = error);
    }
  };
  signal?.addEventListener("abort", abort);
  try {
    const result = await call(transport);
    if (response) release(response);
    return result;
  } catch (error) {
    abort();
    throw failure ?? error;
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}
