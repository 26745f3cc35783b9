import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer, globalAgent } from "node:https";
import { createServer as createSocketServer, Socket } from "node:net";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { build } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { resolveModel } from "../../src/model/resolve.js";
import { needing } from "../support/programs.js";
import { listening, ROOT, Scene, scratchFolder } from "../support/scene.js";
import { CHAT_OK, failureOf, ndjson, refusal, request, sse, user, variablesFor, wired, wireServer } from "./support.js";

const addressOf = async (server) => `127.0.0.1:${await listening(server)}`;

/** Makes five calls, and gives what became of each, with the number of the connection that carried it. */
async function callsTo(answer) {
  const sockets = [];
  const outcomes = [];
  const server = createHttpServer((incoming, response) => {
    if (incoming.method === "GET") return void response.writeHead(404, { connection: "close" }).end();
    const reused = sockets.includes(incoming.socket);
    sockets.push(incoming.socket);
    incoming.resume().on("end", () => answer(response, reused));
  });
  const model = await resolveModel("local", { variables: variablesFor(`http://${await addressOf(server)}`) });
  for (let call = 0; call < 5; call++) {
    const reply = await model.complete(request()).catch((error) => error);
    const outcome = reply.details?.mayBeBilled ? "unknown" : reply.message.text;
    outcomes.push(`${outcome} ${[...new Set(sockets)].indexOf(sockets.at(-1))}`);
    await setImmediate();
  }
  return outcomes.join(", ");
}
const OK = `data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n`;

test.each([
  ["keeps them", (response) => response.end(OK), "ok 0, ok 0, ok 0, ok 0, ok 0"],
  ["is llama-server", (response) => response.setHeader("server", "llama.cpp").end(OK), "ok 0, ok 1, ok 2, ok 3, ok 4"],
  ["never ends a reply", (response) => response.write(OK), "ok 0, ok 1, ok 2, ok 3, ok 4"],
  [
    "drops one that is reused",
    (response, reused) => (reused ? response.destroy() : response.end(OK)),
    "ok 0, unknown 0, ok 1, ok 2, ok 3",
  ],
])("connections to a server that %s", async (_, answer, expected) => {
  expect(await callsTo(answer)).toBe(expected);
});

const COUNTS = { input_tokens: 9, output_tokens: 4 };

test.each([
  ["gpt4o", sse({ type: "response.completed", response: { status: "completed", usage: COUNTS } })],
  [
    "claude3haiku",
    sse({ type: "message_delta", delta: { stop_reason: "end_turn" }, usage: COUNTS }, { type: "message_stop" }),
  ],
  ["ollama/small", ndjson({ done: true, prompt_eval_count: 9, eval_count: 4 })],
])("a whole reply of %s counts, whatever becomes of its connection", async (name, body) => {
  const { model, requests } = await wired(name, [(response) => response.write(body)]);
  for (const end of ["resetAndDestroy", "destroy", "end"]) {
    expect(await model.complete(request())).toMatchObject({ stop: "end", usage: { inputTokens: 9, outputTokens: 4 } });
    requests.at(-1).socket[end]();
  }
});

test("a request that was cut off while it was being sent is free", async () => {
  const host = await addressOf(createSocketServer((socket) => socket.resetAndDestroy()));
  const model = await resolveModel("local", { variables: variablesFor(`http://${host}`) });
  const failure = await failureOf(model.complete(request({ messages: [user("x".repeat(30e6))] })));
  expect(failure).toMatchObject({ kind: "transient", details: { mayBeBilled: false } });
});

test("a redirect within the origin is followed, but not for ever", async () => {
  const moved = refusal(308, "", { location: "/v2/chat/completions" });
  const { model, requests } = await wired("local", [moved, CHAT_OK, moved]);
  expect((await model.complete(request())).message.text).toBe("ok");
  expect(requests[1]).toMatchObject({ url: "/v2/chat/completions", body: requests[0].body });
  expect((await failureOf(model.complete(request()))).kind).toBe("rejected");
});

test("a web page in place of the API is free, and not worth a retry", async () => {
  const { model } = await wired("local", [refusal(200, "<!doctype html>", { "content-type": "text/html" })]);
  const failure = await failureOf(model.complete(request()));
  expect(failure).toMatchObject({ kind: "rejected", details: { mayBeBilled: false } });
  expect(failure.message).toMatch(/web page.*LOCAL_LLM_URL/);
});

test.each(["local", "gpt4o", "claude3haiku", "gemini-pro"])("%s keeps the query of its URL", async (name) => {
  const { url, requests } = await wireServer([refusal(400, "no")]);
  const urls = Object.entries(variablesFor(`${url}/gateway`));
  const variables = Object.fromEntries(urls.map(([key, value]) => [key, /URL/.test(key) ? `${value}/?v=1` : value]));
  await failureOf((await resolveModel(name, { variables })).complete(request()));
  expect(requests[0].url).toMatch(/^\/gateway\/v1(beta)?\/\w.*[?&]v=1$/);
});

test.each([
  ["local", () => {}],
  ["local", (response) => response.write(sse({ choices: [] }))],
  ["claude3haiku", (response) => response.write(sse({ type: "ping" }))],
  ["ollama/small", (response) => response.write("{}\n")],
])("%s may be silent far longer than five minutes, but not for ever", async (name, reply) => {
  const { model } = await wired(name, [reply]);
  const setLimit = Object.getOwnPropertyDescriptor(Socket.prototype, "setTimeout").value;
  const spy = vi.spyOn(Socket.prototype, "setTimeout").mockImplementation(function (ms) {
    return setLimit.call(this, ms > 600_000 ? 300 : ms && 1e9);
  });
  onTestFinished(() => spy.mockRestore());
  const failure = await failureOf(model.complete(request()));
  expect(failure).toMatchObject({ kind: "transient", details: { mayBeBilled: true } });
  expect(failure.message).toMatch(/silent/);
});

needing("openssl")("HTTPS works with a trusted certificate, and sends nothing without", async () => {
  const folder = scratchFolder();
  const options = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext";
  execFileSync("openssl", [...options.split(" "), "subjectAltName=IP:127.0.0.1"], { cwd: folder, stdio: "ignore" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name)));
  const replies = [(response) => response.end(CHAT_OK), (response) => response.destroy()];
  const server = createServer({ key, cert }, (incoming, response) =>
    incoming.resume().on("end", () => (incoming.method === "GET" ? response.end("{}") : replies.shift()(response))),
  );
  const settings = { variables: variablesFor(`https://${await addressOf(server)}`) };
  const untrusted = await failureOf((await resolveModel("local", settings)).complete(request()));
  expect(untrusted).toMatchObject({ kind: "rejected", details: { mayBeBilled: false } });
  expect(untrusted.message).toMatch(/NODE_EXTRA_CA_CERTS/);
  globalAgent.options.ca = cert;
  onTestFinished(() => {
    delete globalAgent.options.ca;
  });
  const model = await resolveModel("local", settings);
  expect((await model.complete(request())).message.text).toBe("ok");
  expect((await failureOf(model.complete(request()))).details.mayBeBilled).toBe(true);
});

test("a call to a local server loads neither undici nor a native module", async () => {
  const scene = new Scene();
  const contents = `
    import { resolveModel } from "./src/model/resolve.js";
    resolveModel("local", { variables: process.env })
      .then((model) => model.complete(${JSON.stringify(request())}))
      .then(({ stop }) => console.log(stop, process.moduleLoadList.filter((name) => /undici/.test(name))));`;
  const outfile = join(scene.folder, "call.cjs");
  await build({ stdin: { contents, resolveDir: ROOT }, bundle: true, platform: "node", outfile });
  const { stdout } = await scene.naisys(["--no-addons", outfile], ["ls"], { program: process.execPath });
  expect(stdout).toBe("end []\n");
});
