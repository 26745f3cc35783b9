// A built-in command with the real gate, models, settings and sandbox around it, but no agent loop.
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { answerCall } from "../../src/agent/builtin.js";
import { Gate } from "../../src/agent/gate.js";
import { toNanodollars } from "../../src/base/money.js";
import { defineAgent } from "../../src/config/agent-file.js";
import { loadEnvironment } from "../../src/config/environment.js";
import { resolveModel } from "../../src/model/resolve.js";
import { createSandbox } from "../../src/shell/sandbox.js";
import { MemoryLedger } from "../../src/store/memory-ledger.js";
import { listening, ROOT, Scene } from "../support/scene.js";

export const EVERYTHING = join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");

/** Serves on loopback. A page is HTML, `[status, type, body, headers]`, or a handler. */
export async function serve(pages) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const page = pages[request.url.split("?")[0]] ?? [404, "text/html", "<p>Nothing here</p>"];
    if (typeof page === "function") return page(request, response);
    const [status, type, body, headers] = Array.isArray(page) ? page : [200, "text/html", page];
    response.writeHead(status, { "content-type": type, ...headers }).end(body);
  });
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${await listening(server)}`, requests, close };
}

/** In a sandbox, `scene.home` is writable, `shelf/` is read-only, and `private/` is hidden. */
export async function command(factory, { config = {}, env = {}, script = [], memory = new Map() } = {}) {
  const scene = new Scene();
  const [shelf, hidden] = [join(scene.folder, "shelf"), join(scene.home, "private")];
  for (const folder of [shelf, hidden]) mkdirSync(folder, { recursive: true });
  const { model, env: variables } = await scene.world(script, env);
  const environment = loadEnvironment({ variables, cwd: scene.folder });
  const base = { username: "smith", shellModel: "local", agentPrompt: "ROLE", spendLimitDollars: 5 };
  const { settings } = defineAgent({ ...base, ...config }, environment);
  const shellVariables = { ...environment.inheritable, ...settings.shellEnv };
  const policy = { writable: [scene.home], readOnly: [shelf, join(ROOT, "node_modules")], hidden: [hidden] };
  const ledger = new MemoryLedger();
  const builtin = factory({
    settings,
    environment,
    shellVariables,
    masker: environment.masker,
    sandbox: settings.sandbox
      ? await createSandbox({ ...policy, network: settings.sandbox.network }, shellVariables)
      : undefined,
    gate: new Gate({ ledger, limit: () => ({ amount: toNanodollars(settings.spendLimitDollars) }) }),
    model: (name) => resolveModel(name, { variables: environment.variables, prices: settings.modelPrices }),
    during: (_, work) => work(),
    remember: async (key, value) => void memory.set(key, JSON.stringify(value)),
    recall: (key) => (memory.has(key) ? JSON.parse(memory.get(key)) : undefined),
  });
  onTestFinished(() => builtin.close?.());
  const call = (args, { input, signal = new AbortController().signal } = {}) =>
    answerCall(builtin, { name: builtin.name, args, cwd: scene.home, readInput: async () => input, signal });
  const expecting =
    (status, stream) =>
    async (...args) => {
      const answer = await call(args);
      if (answer.status !== status) throw new Error(`${args.join(" ")}: ${JSON.stringify(answer)}`);
      return answer[stream];
    };
  const [run, refusal] = [expecting(0, "stdout"), expecting(1, "stderr")];
  return { scene, shelf, hidden, builtin, ledger, memory, requests: model.requests, call, run, refusal };
}
