import { createServer } from "node:http";
import { resolveModel } from "../../src/model/resolve.js";
import { endpointsAt } from "../support/loopback.js";
import { KEYS, listening } from "../support/scene.js";

const TOOL = {
  name: "shell",
  description: "Runs a command.",
  parameters: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
};
export const user = (text) => ({ role: "user", text });
export const resultOf = (call, text = "done") => ({ role: "tool", callId: call.id, name: call.name, text });
export const request = (more = {}) => ({
  system: "SYSTEM",
  messages: [user("go")],
  tool: TOOL,
  maxOutputTokens: 500,
  ...more,
});
export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error("it succeeded")),
    (error) => error,
  );

export const variablesFor = (url) => ({ ...KEYS, ...endpointsAt(url) });

export const sse = (...events) =>
  events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join("");
export const ndjson = (...chunks) => chunks.map((chunk) => `${JSON.stringify(chunk)}\n`).join("");
export const refusal =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));

/**
 * A server that gives these exact replies to calls, in order and then the last again. Each is a body, or a function of
 * the response. `about` answers questions about the server, by path.
 */
export async function wireServer(replies, about = {}) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { url, headers, method, socket } = incoming;
    const text = Buffer.concat(await incoming.toArray()).toString();
    const body = text ? JSON.parse(text) : undefined;
    if (method === "GET" || url === "/api/show") {
      const answer = typeof about[url] === "function" ? about[url](body) : about[url];
      return refusal(answer ? 200 : 404, answer ?? {})(response);
    }
    const reply = replies[Math.min(requests.length, replies.length - 1)];
    requests.push({ url, headers, body, socket });
    if (typeof reply === "function") reply(response);
    else response.writeHead(200, { "content-type": "text/event-stream" }).end(reply);
  });
  const url = `http://127.0.0.1:${await listening(server)}`;
  return { url, requests, variables: variablesFor(url) };
}

export async function wired(name, replies, settings = {}) {
  const server = await wireServer(replies);
  const variables = { ...server.variables, ...settings.variables };
  return { ...server, model: await resolveModel(name, { ...settings, variables }) };
}

export const CHAT_OK = sse({ choices: [{ delta: { content: "ok" }, finish_reason: "stop" }] });
