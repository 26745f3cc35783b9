import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { needing } from "../support/programs.js";
import { NO_MODEL, PRICED, Scene, until } from "../support/scene.js";
import { open } from "./console-support.js";

const test = needing("tmux");

function counting(more = {}) {
  let turn = 0;
  return () => ({ command: `echo turn$((${turn++}+100))`, ...more });
}

test("the debug prompt shares the shell and keeps its commands to itself; talk, context, cost and exit work", async () => {
  const { scene, shows, after, type, requests } = await open({ wakeOnMessage: true }, ["echo shared$V"]);
  await shows(/^debug@naisys:~ \[Tokens: \d+\/60000\] \[WakeOnMsg\]#/m);
  for (const line of ["V=7; echo private$V", "talk HINT-TEXT", ""]) type(line);
  await after(/private7[^]*shared7/);
  expect(requests[0].text).toContain("HINT-TEXT");
  for (const line of ["context", "cost", "help"]) type(line);
  await after(/# context\n[^]*ROLE-SMITH[^]*Total: \$0[^]*Ctrl-C/);
  type("exit");
  await shows(/ended=0/);
  expect([requests[0].text, ...scene.stored().map(([, text]) => text)].some((text) => text.includes("private"))).toBe(
    false,
  );
});

test("the four colours, unless NO_COLOR is set", async () => {
  const script = () => [{ text: "THOUGHT", command: "echo out$((1+1))" }, { status: 401 }];
  const coloured = async (env) => {
    const { type, after, tmux } = await open({}, script(), env);
    type("\r");
    await after(/failed/);
    return tmux("capture-pane", "-p", "-e", "-t", "user:");
  };
  const screen = await coloured({});
  for (const pattern of [/\[32mdebug@/, /\[35mTHOUGHT/, /\[37mout2/, /\[31m.*401/]) expect(screen).toMatch(pattern);
  expect(screen.split("THOUGHT")).toHaveLength(2);
  expect(await coloured({ NO_COLOR: "1" })).not.toContain("\x1b");
});

test("the pause counts down and runs out; typing stops it, and so does pause", async () => {
  const { shows, press, type, requests } = await open({ debugPauseSeconds: 2 }, counting());
  await shows(/turn100\n.*\[Paused: 2s\]#/);
  press("pau");
  await shows(/\d\]# pau\s*$/);
  await sleep(2500);
  type("se");
  await sleep(2500);
  expect(requests).toHaveLength(1);
  type("");
  await shows(/turn102/);
});

test("line editing, history and a paste of several lines", async () => {
  const { scene, after, press, type, tmux } = await open({}, []);
  press("cho one$((1+1))", "Home", "e", "Enter");
  await after(/\none2/);
  press("Up", "BSpace", "BSpace", "BSpace", "5))", "Enter");
  await after(/\none6/);
  tmux("set-buffer", "cat > f <<E\n\ta\nb\nE");
  tmux("paste-buffer", "-p", "-t", "user:");
  type("␤echo pasted$((1+1))");
  await after(/\npasted2/);
  expect(readFileSync(join(scene.home, "f"), "utf8")).toBe("\ta\nb\n");
});

test("Ctrl-C cancels the model's call, its command and the person's own; Ctrl-D exits", async () => {
  const { shows, after, press, type } = await open({}, [
    { command: "true", delayMs: 60_000 },
    "touch began; sleep 600",
  ]);
  type("");
  await shows(/thinking/);
  press("C-c");
  await after(/Cancelled/);
  type("");
  await shows(/sleep 600/);
  press("C-c");
  await after(/interrupted/);
  type("echo own$((1+1)); sleep 600");
  await shows(/own2/);
  press("C-c");
  await after(/own2[^]*exit 130/);
  press("C-d");
  await shows(/ended=0/);
});

test("the person can give the model's program a password, which is neither shown nor kept", async () => {
  const { scene, shows, after, type, screen, requests } = await open({}, [
    "read -rs -p 'Password: ' p; echo length-${#p}",
    "true",
  ]);
  type("");
  await shows(/Hidden input/);
  type("opensesame");
  await after(/length-10/);
  type("");
  await until(() => requests.length === 2, "the next turn");
  expect(requests[1].latest).toContain("has ended");
  const places = [screen(), requests[1].prompt, ...scene.stored().map(([, text]) => text)];
  expect(places.some((text) => text.includes("opensesame"))).toBe(false);
});

test("manual protection asks for each command, and passes a reason back", async () => {
  const { scene, shows, after, type, requests } = await open({ commandProtection: "manual" }, [
    "touch no",
    "touch yes",
  ]);
  type("");
  await shows(/touch no\nAllow it/);
  type("n, not that one");
  await after(/refused/);
  type("");
  await shows(/touch yes\nAllow it/);
  type("y");
  await until(() => existsSync(join(scene.home, "yes")), "the second ran");
  expect(requests[1].latest).toContain("no: not that one");
  expect(existsSync(join(scene.home, "no"))).toBe(false);
});

test("at the spend limit it holds, until the person accepts a limit raised in the file", async () => {
  const config = { ...PRICED, spendLimitDollars: 0.1, debugPauseSeconds: 0.1 };
  const { scene, shows, after, type, requests } = await open(config, counting({ outputTokens: 1e6 }));
  await after(/Spend limit reached/);
  scene.agent({ ...config, spendLimitDollars: 0.3 });
  await sleep(500);
  const before = requests.length;
  type("");
  await shows(/from \$0\.10 to \$0\.30\. Accept/);
  expect(requests).toHaveLength(before);
  type("y");
  await after(/of \$0\.30 is spent/);
  expect(requests.length).toBeGreaterThan(before);
});

test("after completetask the agent is idle, until mail wakes it", async () => {
  const { scene, shows, after, requests } = await open({ debugPauseSeconds: 0.1 }, [
    "completetask FIRST-RESULT",
    "completetask again",
  ]);
  await after(/completed[^]*FIRST-RESULT/);
  await sleep(500);
  expect(requests).toHaveLength(1);
  await scene.naisys(["mail", "send", "smith", "more", "MORE-WORK"]);
  await shows(/MORE-WORK[^]*again/);
});

test("with no model, the tour leaves the person at the debug prompt", async () => {
  const { shows } = await new Scene().terminal("naisys start", [], NO_MODEL);
  await shows(/That was the scripted tour[^]*debug@naisys/);
});
