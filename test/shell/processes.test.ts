import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { roleOf } from "../../src/shell/routing.js";
import { needing } from "../support/programs.js";
import { isAlive, until } from "../support/scene.js";
import { exited, openShell, pidsIn } from "./support.js";

const SOON = { timeoutSeconds: 0.05 };

describe("kill", () => {
  test.each([
    "touch ready; sleep 300; touch after",
    "touch ready; sleep 300\ntouch after",
    "touch ready; while :; do :; done; touch after",
    "touch ready; while :; do sleep 300; done",
    "trap '' INT; touch ready; while :; do :; done; touch after",
    "trap - URG; touch ready; while :; do :; done; touch after",
    "trap 'echo caught' INT; touch ready; sleep 300; touch after",
    "sh -c 'trap \"exit 0\" INT; touch ready; sleep 300'; touch after",
    "sh -c 'trap \"\" INT TERM; echo $$ >> pids; touch ready; while :; do sleep 300; done'; touch after",
    "sleep 300 & echo $! >> pids; (sleep 300 & echo $! >> pids); touch ready; wait; touch after",
    "sh -c 'setsid sleep 300 & echo $! >> pids; touch ready; wait'",
    "stty raw -isig; touch ready; x=$(sleep 300); touch after",
    "touch ready; yes",
    "touch ready; hold; touch after",
  ])("ends %j, and spares the shell and earlier jobs", async (command) => {
    const { shell, output, home } = await openShell();
    await shell.run(
      "V=kept; : > pids; (sleep 300 & echo $! > spared); sh -c 'until [ -e ready ]; do sleep 0.02; done; sleep 300 & echo $! >> spared; wait' &",
    );
    const stop = new AbortController();
    const result = shell.run(command, { signal: stop.signal });
    await until(() => pidsIn(home, "spared").length === 2, "the command started");
    stop.abort();
    expect((await result).outcome).toEqual(exited(expect.any(Number)));
    expect(pidsIn(home, "pids").filter(isAlive)).toEqual([]);
    expect(await output("sleep 0.1; echo $V")).toMatch(/kept$/);
    expect(pidsIn(home, "spared").every(isAlive)).toBe(true);
    expect(existsSync(join(home, "after"))).toBe(false);
  });

  test("at any instant leaves the next command untouched", async () => {
    const { shell } = await openShell();
    for (let round = 0; round < 40; round++) {
      await shell.run(`sleep 0.00${round % 5}`, { signal: AbortSignal.timeout(round % 8) });
      expect(await shell.run(`echo ${round}`)).toMatchObject({ outcome: exited(), output: `${round}` });
    }
  });

  test("that comes as the command ends spares the shell", async () => {
    const { shell, output } = await openShell();
    // Listing this keeps bash in its report for a while.
    await shell.run("V=kept; eval \"big() { $(seq -f 'echo %g;' 5000) }\"");
    for (let round = 0; round < 10; round++) {
      const { outcome } = await shell.run("true", { signal: AbortSignal.timeout(round) });
      expect(outcome).toEqual(exited(expect.any(Number)));
    }
    expect(await output("echo $V")).toBe("kept");
  });

  test("replaces a bash that has become another program", async () => {
    const { shell } = await openShell();
    await shell.run("exec sh -c 'trap \"\" INT TERM; read x; sleep 300'");
    expect((await shell.reply("kill")).outcome).toMatchObject({ state: "exited", restarted: true });
  });
});

test("wait gives what is new, and returns when the program ends", async () => {
  const { shell, home } = await openShell({ commandTimeoutSeconds: 0.05 });
  let { output } = await shell.run("echo one; until [ -e go ]; do sleep 0.01; done; echo two; false");
  await until(async () => (output += (await shell.reply("wait 0.05")).output) === "one", "it printed");
  expect(shell.busy).toBe(true);
  const result = shell.reply("wait 600");
  await openShell().then((other) => other.shell.run(`touch ${home}/go`));
  expect(await result).toEqual({ outcome: exited(1), output: "two" });
  expect(shell.busy).toBe(false);
});

describe("background output", () => {
  const JOB = "{ until [ -e go ]; do sleep 0.01; done; echo from job; touch printed; sleep 300; }";

  test.each([`${JOB} &`, `${JOB} & uname`, `sh -c '${JOB} &'`])("of %j is told from a command's", async (start) => {
    const { shell } = await openShell();
    await shell.run(start);
    let { output, background } = await shell.run("echo >go; until [ -e printed ]; do sleep 0.01; done; echo own");
    await until(async () => (background ??= (await shell.run("true")).background), "it was shown");
    expect([output, background]).toEqual(["own", "from job"]);
  });

  test("does not take in what is typed to a later command", async () => {
    const { shell } = await openShell();
    await shell.run("sh -c 'sleep 300 &'");
    await shell.run("head -1 >typed");
    expect(await shell.reply("hello")).toEqual({ outcome: exited(), output: "hello" });
  });

  test("between commands comes with the next result that takes it", async () => {
    const { shell, home } = await openShell();
    await shell.run(`${JOB} & true`);
    await openShell().then((other) =>
      other.shell.run(`cd ${home}; touch go; until [ -e printed ]; do sleep 0.01; done`),
    );
    expect(await shell.run("echo a", { keepBackground: true })).toEqual({ outcome: exited(), output: "a" });
    expect(await shell.run("echo b")).toEqual({ outcome: exited(), output: "b", background: "from job" });
  });

  test("without end neither holds nor drowns a command", async () => {
    const { shell, output } = await openShell();
    await shell.run("yes &");
    expect(await output("sleep 0.2; echo own")).toBe("own");
  });

  test.each([
    "npm run dev &",
    "nohup ./server >log 2>&1 &\nPID=$!\nsleep 1; pytest | head",
    "for i in 1 2; do work $i & done",
    "(server &)",
    "bash serve.sh & wait",
    "cat >a.py <<'E'\nit's\nless\nE\npython3 a.py &",
    "python3 <<E &\nserve()\nE",
  ])("%j starts a job", (command) => expect(roleOf(command)).toBe("startsJob"));

  test.each([
    ["make && make test 2>&1 &>log |& cat", "other"],
    ["server & nano f", "other"],
    ["server & sleep 1; sudo bash -l", "other"],
    ["cat >a.c <<E\nint *p = &n;\nE\ngcc a.c", "other"],
    ["python3 -c '\nprint(1 & 2)\n' $((1 & 2))", "other"],
    ["curl 'http://x/?a=1&' \\& # &", "probe"],
    ["for i in 1 2; do curl -s x 2>&1 | jq . && break; done", "probe"],
    ["echo $(vim)", "other"],
    ["fg %1", "followsJob"],
  ])("%j is %s", (command, role) => expect(roleOf(command)).toBe(role));
});

test("jobs are listed once each, with their ids", async () => {
  const { shell, home } = await openShell();
  await shell.run("sh -c 'sleep 301; :' & echo $! > pids; (sleep 302 & echo $! >> pids)");
  const [first, second] = pidsIn(home, "pids");
  const listed = async () => (await shell.jobs()).toSorted();
  await expect
    .poll(listed, { timeout: 30_000 })
    .toEqual([`sh -c sleep 301; : (pid ${first})`, `sleep 302 (pid ${second})`]);
});

needing("setsid", "nohup")("closing ends everything but what was detached with setsid", async () => {
  const { shell, home } = await openShell();
  await shell.run("setsid sh -c 'echo $$ > detached; exec sleep 30'; until [ -s detached ]; do sleep 0.01; done");
  await shell.run("echo $$ $PPID > pids; nohup sleep 300 & echo $! >> pids; disown");
  await shell.run("sh -c 'trap \"\" HUP TERM; echo $$ >> pids; read x; sleep 300'");
  const cutShort = shell.reply("go on", SOON);
  await shell.close();
  await cutShort;
  expect(pidsIn(home, "pids").filter(isAlive)).toEqual([]);
  const detached = Number(readFileSync(join(home, "detached"), "utf8"));
  expect(isAlive(detached)).toBe(true);
  process.kill(detached);
});
