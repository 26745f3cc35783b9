// Servers on loopback, for tests and benchmarks alike.
import { once } from "node:events";
import { createServer } from "node:net";

/** Resolves with the port that it was given. */
export async function listenOnLoopback(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

/** A loopback port on which nothing listens. */
export async function freePort() {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), "close");
  return port;
}

/** The variables that point every provider, and the search engine, at one server. */
export const endpointsAt = (url) => ({
  LOCAL_LLM_URL: `${url}/v1`,
  OPENAI_BASE_URL: `${url}/v1`,
  ANTHROPIC_BASE_URL: url,
  GOOGLE_GEMINI_BASE_URL: url,
  OLLAMA_HOST: url,
  SEARCH_URL: `${url}/search?q=%s`,
});

/** All that naisys needs in order to run in `home` on the scripted model at `url`. */
export const scriptedEnvironment = (url, home) => ({
  PATH: process.env.PATH,
  HOME: home,
  LANG: "C.UTF-8",
  LOCAL_LLM_NAME: "scripted",
  ...endpointsAt(url),
});
