import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needing } from "../support/programs.js";
import { byMarker, inOrder, NO_MODEL, Scene, until } from "../support/scene.js";
import { open } from "./console-support.js";

const inTmux = needing("tmux");
const manual = { commandProtection: "manual" };

inTmux("a paste of many screens arrives whole", async () => {
  const { scene, after, type, tmux } = await open({}, []);
  const text = "漢字 and 🦜\tin a line\n".repeat(10_000);
  tmux("load-buffer", scene.write("paste", `cat > f <<E\n${text}E\necho pasted$((1+1))`));
  tmux("paste-buffer", "-p", "-t", "user:");
  type("");
  await after(/\npasted2/);
  expect(readFileSync(join(scene.home, "f"), "utf8") === text).toBe(true);
});

inTmux("a command typed over several lines runs once it is whole, and Ctrl-C gives it up", async () => {
  const { scene, shows, after, type, press, requests } = await open({}, []);
  type("cat > f <<E\r\ta\r\rexit\rE\rfor i in 1 2; do\recho n$i\rdone");
  await after(/\nn1\nn2/);
  expect(readFileSync(join(scene.home, "f"), "utf8")).toBe("\ta\n\nexit\n");
  type("touch it's");
  await shows(/it's\n>\s*$/);
  press("C-c");
  type("ls");
  await after(/# ls\nf\n/);
  expect(requests).toHaveLength(0);
});

inTmux("a long line of wide characters is edited rightly across a resize", async () => {
  const { after, shows, press, tmux } = await open({}, []);
  tmux("send-keys", "-t", "user:", "-l", `cho ${"漢".repeat(150)}X | wc -m`);
  await shows(/wc -m/);
  tmux("resize-window", "-t", "user:", "-x", "61", "-y", "40");
  press(...Array(8).fill("Left"), "BSpace", "Home", "e", "Enter");
  await after(/\n151\n/);
});

inTmux("a subagent's question comes before the waiting debug prompt", async () => {
  const script = byMarker({
    "ROLE-SMITH": inOrder(["subagent create a CHILD-TASK"]),
    "CHILD-TASK": inOrder([{ command: "touch made", delayMs: 500 }, () => ({ command: "true", delayMs: 60_000 })]),
  });
  const { scene, shows, after, type } = await open({ ...manual, subagentMax: 1 }, script);
  type("");
  await shows(/CHILD-TASK\nAllow it/);
  type("y");
  await shows(/smith-a wants to run.*\ntouch made\nAllow it.*\s*$/);
  type("y");
  await until(() => existsSync(join(scene.home, "made")), "the child's command ran");
  await after(/touch made\nAllow it/);
});

inTmux("an unattended run asks as often as it must, and what was typed ahead approves nothing", async () => {
  const scene = new Scene();
  const script = Array.from({ length: 12 }, (_, index) => `touch f${index}`);
  const command = `read; naisys run ${scene.agent(manual)} --max-turns 12; echo ended=$?; sleep 60`;
  const { shows, type, screen } = await scene.terminal(command, script);
  type("\ry");
  for (const [index, asked] of script.entries()) {
    await shows(new RegExp(`${asked}\nAllow it.*\\]\\s*$`));
    type(index === 0 ? "n" : "y");
  }
  await shows(/ended=4/);
  expect(["f0", "f11"].map((name) => existsSync(join(scene.home, name)))).toEqual([false, true]);
  expect(screen()).not.toContain("Warning");
});

inTmux("mail wakes an idle agent, though a blackout had turns left", async () => {
  const script = ["llmail send smith s b", "completetask FIRST-RESULT"];
  const { scene, shows, after } = await open({ debugPauseSeconds: 0.1, mailBlackoutCycles: 5 }, script);
  await after(/completed[^]*FIRST-RESULT/);
  await scene.naisys(["mail", "send", "smith", "more", "MORE-WORK"]);
  await shows(/MORE-WORK/);
});

inTmux("escape sequences from the model, a command, a mail or a folder's name do not reach the terminal", async () => {
  const title = "\x1b]2;CHANGED\x07";
  const command = "t=$'\\e]2;CHANGED\\a'; echo $t; mkdir $t; cd $t; llmail send smith $t $t";
  const { shows, type, tmux } = await open({}, [{ text: title, command }]);
  type("\rcontext\rllmail inbox; pwd");
  await shows(/# llmail inbox; pwd\n[^]*debug@/);
  expect(tmux("display-message", "-p", "-t", "user:", "#{pane_title}")).not.toContain("CHANGED");
});

inTmux("a line that was half typed when the terminal went away does not run", async () => {
  const { scene, shows, tmux } = await open({}, []);
  tmux("send-keys", "-t", "user:", "-l", "touch half");
  await shows(/touch half/);
  tmux("kill-session", "-t", "user");
  await until(async () => /stopped|not running/.test((await scene.naisys(["status"])).stdout), "it ended");
  expect(existsSync(join(scene.home, "half"))).toBe(false);
});

test("piped lines drive the console, and their end ends it", async () => {
  const scene = new Scene();
  const input = "echo own$((1+1))\r\ntalk HINT-TEXT\r\n\r\ncat <<E\nlast$((2+1))\nE";
  const { code, stdout, turns } = await scene.naisys([scene.agent()], ["echo turn$((1+1))"], { input });
  expect([code, turns.length]).toEqual([0, 1]);
  expect(stdout).toMatch(/own2[^]*HINT-TEXT[^]*turn2[^]*last3[^]*Input has ended/);
  expect(stdout).not.toContain("\x1b");
});

test("a tour that is interrupted leaves nothing behind", async () => {
  const scene = new Scene();
  const { child, printed, ended } = await scene.start(["start"], [], { env: { ...NO_MODEL, TMPDIR: scene.folder } });
  await until(() => printed.stdout.includes("SCRIPTED TOUR"), "the tour began");
  child.kill("SIGINT");
  expect([(await ended).code, readdirSync(scene.folder)]).toEqual([130, []]);
});
