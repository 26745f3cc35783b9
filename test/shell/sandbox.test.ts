import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createSandbox } from "../../src/shell/sandbox.js";
import { scratchFolder } from "../support/scene.js";
import { exited, openShell, WAITING } from "./support.js";

const FILES = {
  "work/agents/smith.yaml": "limit",
  "work/.env": "hidden",
  "work/data/naisys.db": "hidden",
  "user/.ssh/key": "hidden",
  "user/.tool/credentials": "hidden",
  "user/.tool/lib/greeting": "from the tool",
  "user/.tool/bin/tool": '#!/bin/sh\ncat "${0%/*}/../lib/greeting"',
};
const landlockVersion = Number(spawnSync("perl", ["-e", "print syscall(444, 0, 0, 1)"], { encoding: "utf8" }).stdout);

async function openSandboxed(network = true) {
  const folder = scratchFolder();
  const at = (name) => join(folder, name);
  for (const [name, content] of Object.entries(FILES)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content, { mode: 0o700 });
  }
  symlinkSync(at("work"), at("link"));
  const variables = { PATH: `${at("user/.tool/bin")}:${process.env.PATH}`, TMUX: "x", SSH_AUTH_SOCK: "/x" };
  const policy = {
    network,
    writable: [at("home"), at("link"), at("work/data/home")],
    readOnly: [at("work/agents/smith.yaml")],
    hidden: [at("user"), at("work/.env"), at("work/data"), at("absent")],
  };
  const sandbox = await createSandbox(policy, variables);
  return { ...(await openShell({ sandbox, variables, cwd: at("link") }, folder)), at, sandbox };
}

async function listen(...address) {
  const server = createServer((client) => client.destroy()).listen(...address);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server;
}

const connects = (target) =>
  `node -e 'net.connect(${JSON.stringify(target)}, () => console.log("yes")).on("error", () => console.log("no"))'`;

const allowed = spawnSync("bwrap", "--unshare-all --ro-bind / / --proc /proc true".split(" ")).status === 0;

describe.skipIf(!allowed)("in the sandbox", () => {
  test("only the given folders can be written", async () => {
    const { shell, output, at } = await openSandboxed();
    expect(await output("touch a ~/b data/home/c /tmp/d && mkdir e && ln a e/a && pwd")).toBe(at("link"));
    expect(["work/a", "home/b", "work/data/home/c"].map(at).every(existsSync)).toBe(true);
    expect(await output(`for f in /usr ${at("user")} data ${at("spill")}; do test -w $f && echo $f; done`)).toBe("");
    await shell.run(`touch ${at("outside")}`);
    expect(existsSync(at("outside"))).toBe(false);
  });

  test("the agent file can be read, and not changed, removed or moved away", async () => {
    const { shell, output, at } = await openSandboxed();
    await shell.run("f=agents/smith.yaml; echo more >> $f; rm -f $f; mv $f x; mv agents moved; touch agents/other");
    expect(await output("cat $f")).toBe("limit");
    expect(readFileSync(at("work/agents/smith.yaml"), "utf8")).toBe("limit");
    expect(existsSync(at("work/agents/other"))).toBe(true);
  });

  test("what is hidden is, while tools in the user's home still run", async () => {
    const { output, folder } = await openSandboxed();
    expect(await output(`grep -rls '^hidden' ${folder}; echo $TMUX$SSH_AUTH_SOCK; tool`)).toMatch(/^\n?from the tool$/);
  });

  test("built-ins, spill files, questions, kill, jobs and restarts work", async () => {
    const { shell, output, spillFolder } = await openSandboxed();
    expect(await output("echo piped | slurp")).toBe("piped");
    const [spill] = (await output("seq 50000")).match(new RegExp(`${spillFolder}/[\\w.-]*\\w`));
    expect(await output(`grep -c . ${spill}`)).toBe("50000");
    await shell.run("touch /tmp/kept; sleep 300 &");
    expect((await shell.run("read -s x; sh -c 'trap \"\" INT; read y'")).outcome).toEqual(WAITING);
    expect(await shell.reply("word")).toMatchObject({ outcome: WAITING, hiddenInput: true });
    expect((await shell.reply("kill")).outcome).toEqual(exited(expect.any(Number)));
    expect(await shell.jobs()).toEqual([`sleep 300 (pid ${await output("echo $!")})`]);
    expect((await shell.run("kill -9 $$")).outcome).toEqual({ ...exited(137), restarted: true });
    expect(await output("ls /tmp/kept")).toBe("/tmp/kept");
  });

  test.each([true, false])("the network is there: %s", async (network) => {
    const { port } = (await listen(0, "127.0.0.1")).address();
    const { output } = await openSandboxed(network);
    expect(await output(connects({ host: "127.0.0.1", port }))).toBe(network ? "yes" : "no");
  });

  test("a socket outside the temporary folders is hidden", async () => {
    const folder = mkdtempSync(join(import.meta.dirname, ".socket-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    await listen(join(folder, "s"));
    const { output } = await openSandboxed();
    expect(await output(`test -S ${folder}/s || echo hidden`)).toBe("hidden");
  });

  test.skipIf(!(landlockVersion >= 6))("an abstract socket is out of reach", async () => {
    const path = `\0naisys-test-${process.pid}`;
    await listen(path);
    expect(await (await openShell()).output(connects(path))).toBe("yes");
    expect(await (await openSandboxed()).output(connects(path))).toBe("no");
  });

  test.skipIf(!(landlockVersion >= 9))("a socket made outside later is out of reach, and its own are not", async () => {
    const { shell, output, at } = await openSandboxed();
    await shell.run("true");
    await listen(at("work/later"));
    expect(await output(connects("later"))).toBe("no");
    await shell.run(
      "node -e 'net.createServer((c) => c.end()).listen(\"own\")' & until [ -S own ]; do sleep 0.01; done",
    );
    expect(await output(connects("own"))).toBe("yes");
  });

  test("another program gets the same reach", async () => {
    const { sandbox, at } = await openSandboxed();
    const { program, args } = sandbox.wrap("sh", ["-c", "cat .env agents/smith.yaml"], at("work"));
    expect(spawnSync(program, args, { encoding: "utf8" }).stdout).toBe("limit");
    const listing = sandbox.wrap("ls", ["-l", "/proc/self/fd/"], "/");
    expect(spawnSync(listing.program, listing.args, { encoding: "utf8" }).stdout).not.toContain("ptmx");
  });
});
