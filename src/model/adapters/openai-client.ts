import { OpenAI } from "openai/client";
import type { Endpoint } from "../endpoint.js";
import { baseUrlOf, NO_TIMEOUT_MS, overHttp, PLACEHOLDER_KEY } from "../http/sdk-fetch.js";

export function withOpenAi<Result>(
  endpoint: Endpoint,
  signal: AbortSignal | undefined,
  call: (client: OpenAI) => Promise<Result>,
): Promise<Result> {
  const options = { baseURL: baseUrlOf(endpoint), apiKey: PLACEHOLDER_KEY, maxRetries: 0, timeout: NO_TIMEOUT_MS };
  return overHttp(endpoint, signal, (fetch) => call(new OpenAI({ ...options, fetch, logLevel: "off" })));
}
