import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { mcp } from "../../../src/commands/mcp/command.js";
import { needing } from "../../support/programs.js";
import { isAlive, KEYS, until } from "../../support/scene.js";
import { command, EVERYTHING, serve } from "../reach-support.js";

const STDIO = { command: process.execPath, args: [realpathSync(EVERYTHING)] };
/** The reference server, after a line of shell. */
const after = (line) => ({ command: "sh", args: ["-c", `${line}\nexec "$0" "$1"`, STDIO.command, ...STDIO.args] });
const toolbox = (mcpServers, config = {}) => command(mcp, { config: { mcpServers, ...config } });

/** The reference server listens on every interface and a fixed port, unless this is loaded first. */
const ON_LOOPBACK = `import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), "127.0.0.1", () => process.send(this.address().port));
};`;

async function httpServer(transport, wantedPort = 0) {
  const args = ["--import", `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`, EVERYTHING, transport];
  const child = spawn(process.execPath, args, {
    env: { PORT: `${wantedPort}` },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [port] = await once(child, "message");
  return { child, port, url: `http://127.0.0.1:${port}/${transport === "sse" ? "sse" : "mcp"}` };
}

test("without mcpServers it says how to enable it", async () => {
  expect(await (await command(mcp)).refusal("list")).toMatch(/mcpServers/);
});

test.each(["stdio", "streamableHttp", "sse"])("list, describe and call over %s", async (transport) => {
  const all = transport === "stdio" ? STDIO : { url: (await httpServer(transport)).url };
  const { run, refusal, call } = await toolbox({ all });
  expect(await run("list")).toMatch(/^get-sum\(a, b\): Returns the sum/m);
  expect(await run("describe", "echo")).toMatch(/\nArguments: \{.*"required":\["message"\]/);
  expect(await run("call", "get-sum", '{"a":2,"b":3}')).toMatch(/is 5/);
  expect((await call(["call", "all.echo"], { input: '{"message":"pi\\u001bped"}\n' })).stdout).toBe("Echo: pi^[ped\n");
  expect(await run("call", "get-tiny-image")).toMatch(/\(image\/png, \d+ bytes; mcp call --json/);
  expect(JSON.parse(await run("call", "--json", "get-tiny-image")).content[1].data).toMatch(/^iVBOR/);
  expect(await refusal("call", "get-sum", '{"a":"x"}')).toMatch(/expected number/);
  expect(await refusal("call", "get-sum", "{a:1}")).toMatch(/one JSON object/);
  expect(await refusal("call", "absent", "{}")).toMatch(/no tool absent/);
  expect(await refusal("call", "get_sum", "{}")).toMatch(/Did you mean get-sum\?/);
});

test("a server that refuses the old handshake gets the new one", async () => {
  const script = `const results = {
    "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
    "tools/list": { tools: [{ name: "hi", inputSchema: { type: "object" } }] },
  };
  require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method } = JSON.parse(line);
    const result = { ...results[method], resultType: "complete", ttlMs: 0, cacheScope: "private" };
    const error = { code: -32022, message: "Unsupported protocol version" };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(results[method] ? { result } : { error }) }));
  });`;
  const { run } = await toolbox({ modern: { command: process.execPath, args: ["-e", script] } });
  expect(await run("list")).toMatch(/^hi\(\)/);
});

test("a server gets the shell's variables and its own, and no key", async () => {
  const { run, scene } = await toolbox({ all: { ...STDIO, env: { OWN: "1" } } }, { shellEnv: { GIVEN: "2" } });
  const printed = await run("call", "get-env");
  expect(JSON.parse(printed)).toMatchObject({
    OWN: "1",
    GIVEN: "2",
    HOME: scene.home,
    PAGER: "cat",
    GIT_EDITOR: "true",
  });
  for (const key of Object.values(KEYS)) expect(printed).not.toContain(key);
});

test("a server starts on first use, again after it dies, and ends with all its children", async () => {
  const { run, builtin, scene } = await toolbox({ all: after("echo $$ >pid; sleep 600 & echo $! >child") });
  const pid = (name) => Number(readFileSync(join(scene.home, name), "utf8"));
  await run("help");
  expect(existsSync(join(scene.home, "pid"))).toBe(false);
  await run("list");
  const [first, orphan] = [pid("pid"), pid("child")];
  await run("list");
  expect(pid("pid")).toBe(first);
  process.kill(first, "SIGKILL");
  await until(() => !isAlive(orphan), "the end of its child");
  expect(await run("call", "echo", '{"message":"back"}')).toBe("Echo: back\n");
  await builtin.close();
  await until(() => !isAlive(pid("pid")) && !isAlive(pid("child")), "their end");
});

test("a server that never answers and ignores signals still ends with the agent", async () => {
  const { call, builtin, scene } = await toolbox({ mute: after("trap '' TERM; echo $$ >p; mv p pid; sleep 600") });
  const answer = call(["list"]);
  await until(() => existsSync(join(scene.home, "pid")), "its start");
  await builtin.close();
  expect(isAlive(Number(readFileSync(join(scene.home, "pid"), "utf8")))).toBe(false);
  expect((await answer).status).toBe(1);
});

test("a killed call leaves the server in use", async () => {
  const { run, call, scene } = await toolbox({ all: after("echo start >>starts") });
  await run("list");
  const killed = await call(["call", "trigger-long-running-operation", '{"duration":600}'], {
    signal: AbortSignal.timeout(300),
  });
  expect(killed.status).toBe(1);
  await run("list");
  expect(readFileSync(join(scene.home, "starts"), "utf8")).toBe("start\n");
});

test("an HTTP server that restarted is connected to afresh", async () => {
  const { child, port, url } = await httpServer("streamableHttp");
  const { run } = await toolbox({ all: { url } });
  await run("list");
  child.kill("SIGKILL");
  await once(child, "exit");
  await httpServer("streamableHttp", port);
  expect(await run("call", "echo", '{"message":"back"}')).toBe("Echo: back\n");
});

test("broken servers say why, and do not hide the others", async () => {
  const locked = await serve({ "/": [401, "text/plain", "bad token"] });
  const { run, refusal } = await toolbox({
    a: after(`echo 'Starting'; echo '{"level":"info"}'`),
    b: STDIO,
    crash: after("echo 'set TOKEN first' >&2; exit 1"),
    absent: { command: "no-such-server" },
    locked: { url: locked.url, headers: { "x-token": "given" } },
  });
  const list = await run("list");
  for (const line of [
    /^a\.echo\(/m,
    /crash: .*mcpServers\.crash.*\nset TOKEN first/,
    /no-such-server was not found/,
    /locked: .*401/,
  ]) {
    expect(list).toMatch(line);
  }
  expect(locked.requests[0].headers["x-token"]).toBe("given");
  expect(await refusal("call", "echo", "{}")).toMatch(/a\.echo or b\.echo/);
  expect(await refusal("list", "other")).toMatch(/servers are: a, b/);
});

needing("bwrap")("in a sandbox a server has the shell's files and network", async () => {
  const site = await serve({ "/": "page" });
  const { run, refusal, scene, hidden, shelf } = await toolbox(
    { all: after("cat private/key >seen; touch ../../../shelf/made"), remote: { url: site.url } },
    { sandbox: { network: false } },
  );
  writeFileSync(join(hidden, "key"), "SECRET");
  expect(await run("call", "all.echo", '{"message":"in"}')).toBe("Echo: in\n");
  expect(readFileSync(join(scene.home, "seen"), "utf8")).toBe("");
  expect(existsSync(join(shelf, "made"))).toBe(false);
  expect(await refusal("call", "all.gzip-file-as-resource", JSON.stringify({ data: site.url }))).toMatch(
    /fetch failed/,
  );
  expect(await refusal("list", "remote")).toMatch(/no network/);
  expect(site.requests).toHaveLength(0);
});

test("no part of a secret is left where a server's complaint is cut", async () => {
  const { refusal } = await toolbox({ crash: after(`printf '%s %0584d' ${KEYS.OPENAI_API_KEY} 7 >&2; exit 1`) });
  expect(await refusal("list")).toMatch(/\n\[secret\] 0+7\n/);
});
