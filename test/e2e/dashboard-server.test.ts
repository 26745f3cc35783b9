import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { expect, test } from "vitest";
import { numbered, outputs, spend, startWeb, storeOf } from "../report/support.js";
import { KEYS, listening, ROOT, Scene } from "../support/scene.js";

const READS = ["/", "/app.js", "/style.css", "/api/state", "/api/spend", "/api/mail", "/api/agents/smith/transcript"];
const ORDERS = ["/api/agents/smith/talk", "/api/agents/smith/stop"];

/** `fetch` would not send a Host of the caller's choice. */
async function call(url, path, { token = url.searchParams.get("token"), headers = {}, body = "hello" } = {}) {
  const target = new URL(path, url);
  if (token !== null) target.searchParams.set("token", token);
  const posts = /(talk|stop)$/.test(path);
  const sent = request(target, { method: posts ? "POST" : "GET", headers, agent: false }).on("error", () => {});
  const [response] = await once(sent.end(posts ? body : undefined), "response");
  return { status: response.statusCode, headers: response.headers, text: await readText(response) };
}

async function world() {
  const scene = new Scene();
  const { store, hold } = await storeOf(scene);
  const lease = await hold("smith");
  const { url, child } = await startWeb(scene);
  const json = async (path) => JSON.parse((await call(url, path)).text);
  return { store, hold, lease, url, child, json };
}

test("every path needs the token, a loopback host and the page's own origin", async () => {
  const { store, url } = await world();
  const refusals = [
    ...[null, "", "x".repeat(32), "é".repeat(32)].map((token) => [{ token }, 401]),
    ...["example.test", `localhost.example.test:${url.port}`].map((host) => [{ headers: { host } }, 403]),
    ...["null", "http://example.test", "http://127.0.0.1:1"].map((origin) => [{ headers: { origin } }, 403]),
  ];
  for (const path of [...READS, ...ORDERS]) {
    for (const [how, status] of refusals) {
      const answer = await call(url, path, how);
      expect(answer.status, `${path} ${JSON.stringify(how)}`).toBe(status);
      expect(answer.text).not.toMatch(/smith|token=/);
    }
  }
  expect(await store.control.pending("smith")).toEqual([]);

  const tunnel = { headers: { host: "localhost:9000", origin: "http://localhost:9000" } };
  for (const path of [...READS, ...ORDERS]) {
    const { status, headers } = await call(url, path, tunnel);
    expect(status, path).toBe(ORDERS.includes(path) ? 204 : 200);
    expect(headers["content-security-policy"]).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(headers).toMatchObject({ "referrer-policy": "no-referrer", "cache-control": "no-store" });
  }
  expect(await store.control.pending("smith")).toMatchObject([{ kind: "talk", text: "hello" }, { kind: "stop" }]);
});

test.runIf(process.platform === "linux")("it listens on loopback only", async () => {
  const { url } = await world();
  const port = Number(url.port).toString(16).toUpperCase().padStart(4, "0");
  const listening = new RegExp(`\\w+(?=:${port} 0+:0000 0A)`, "g");
  expect(readFileSync("/proc/net/tcp", "utf8").match(listening)).toEqual(["0100007F"]);
});

test("bad requests are refused with a reason, and talk is masked", async () => {
  const { store, url } = await world();
  const refusals = [
    ["/api/agents/nobody/talk", {}, 400, /no user nobody/],
    ["/api/agents/smith/talk", { body: " " }, 400, /nothing to say/],
    ["/api/agents/smith/talk", { body: "x".repeat(30_000) }, 400, /at most 20000/],
    ["/api/agents/smith/talk", { headers: { "content-length": 2_000_000 } }, 413, /too long/],
    ["/api/agents/smith/transcript?after=-1", {}, 400, /whole number/],
    ["/api/spend?span=constructor", {}, 400, /1h, 24h/],
    ["/..%2fpackage.json", {}, 404, /Not Found/],
  ];
  for (const [path, how, status, reason] of refusals) {
    expect(await call(url, path, how)).toMatchObject({ status, text: expect.stringMatching(reason) });
  }
  await call(url, "/api/agents/SMITH/talk", { body: `use ${KEYS.OPENAI_API_KEY}` });
  expect(await store.control.pending("smith")).toMatchObject([{ text: "use [secret]" }]);
});

test("a request for the state waits for a change, and does not keep the server from ending", async () => {
  const { lease, child, json } = await world();
  const next = json(`/api/state?version=${(await json("/api/state")).version}`);
  await lease.commit({ status: { state: "paused" } });
  const { agents, version } = await next;
  expect(agents).toMatchObject([{ username: "smith", state: "paused", running: true }]);
  const waiting = json(`/api/state?version=${version}`).catch(() => "cut off");
  await json("/api/state");
  child.kill("SIGINT");
  expect([(await once(child, "exit"))[0], await waiting]).toEqual([130, "cut off"]);
});

test("a transcript comes in bounded parts, without what only the model is sent", async () => {
  const { lease, json } = await world();
  await lease.commit({ events: [{ type: "session", number: 1, model: "m", text: "", context: { system: "SYSTEM" } }] });
  await lease.commit(outputs(numbered(199)));
  expect(await json("/api/agents/smith/transcript")).toMatchObject({ first: 51, last: 200 });
  const older = await json("/api/agents/smith/transcript?before=51");
  expect(older).toMatchObject({ first: 1, last: 50 });
  expect(JSON.stringify(older)).not.toContain("SYSTEM");
});

test("the plot adds up to what was spent, with small spenders in one line", async () => {
  const { hold, json } = await world();
  expect((await json("/api/spend")).series).toEqual([]);
  const ledgers = [];
  for (const [i, name] of "abcdefgh".split("").entries()) {
    ledgers.push((await hold(name)).ledger(name));
    await spend(ledgers[i], i + 1);
  }
  const sums = async (path) => Object.fromEntries((await json(path)).series.map((s) => [s.name, s.dollars.at(-1)]));
  const expected = { d: 4, e: 5, f: 6, g: 7, h: 8, "3 others": 6 };
  for (const span of ["1h", "24h", "7d", "30d"]) expect(await sums(`/api/spend?span=${span}`)).toEqual(expected);
  await spend(ledgers[7], 1);
  expect(await sums("/api/spend")).toEqual({ ...expected, h: 9 });
  expect((await json("/api/state")).totalDollars).toBe(37);
});

test("a port that was asked for must be free, and otherwise any is taken", async () => {
  const scene = new Scene();
  const taken = await listening(createServer());
  const faults = { [taken]: /is in use\. Give another/, 70000: /above 65535/, http: /whole number/ };
  for (const [port, fault] of Object.entries(faults)) {
    expect(await scene.naisys(["web", "--port", port])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(fault),
    });
  }
  const [first, second] = [(await startWeb(scene)).url, (await startWeb(scene)).url];
  expect(second.port).not.toBe(first.port);
  expect(second.search).not.toBe(first.search);
});

test("other commands load none of it", async () => {
  const scene = new Scene();
  const note = `fs.appendFileSync(${JSON.stringify(join(scene.folder, "loaded"))}, url + "\\n")`;
  scene.write("hooks.mjs", `import fs from "node:fs"; export const load = (url, c, next) => (${note}, next(url, c));`);
  const preload = scene.write("preload.cjs", 'require("node:module").register("./hooks.mjs", `file://${__filename}`);');
  const env = { NODE_OPTIONS: `--require ${preload}` };
  const serverWasLoaded = () =>
    readFileSync(join(scene.folder, "loaded"), "utf8")
      .split("\n")
      .filter((url) => url.startsWith(`file://${ROOT}`))
      .some((url) => /Hono|frame-ancestors/.test(readFileSync(new URL(url), "utf8")));
  await scene.run(["echo hi"], { env });
  for (const command of ["status", "logs", "cost"]) await scene.naisys([command], [], { env });
  expect(serverWasLoaded()).toBe(false);
  await startWeb(scene, { env });
  expect(serverWasLoaded()).toBe(true);
});
