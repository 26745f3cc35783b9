import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needing } from "../support/programs.js";
import { BIN, Scene } from "../support/scene.js";

test.each([
  ["--model local plan --yes goal", "--model"],
  ["--model local ask why", "--model"],
  ["--task other run smith.yaml", "--task"],
  ["--fresh run smith.yaml", "--fresh"],
])("an option before the command is refused, not dropped: %s", async (line, option) => {
  const scene = new Scene();
  scene.agent();
  const { code, stderr, requests } = await scene.naisys(line.split(" "));
  expect([code, requests.length]).toEqual([2, 0]);
  expect(stderr).toContain(`${option} must come after`);
});

test.each([
  [["run", ""]],
  [[""]],
  [["check", ""]],
  [["run", "smith.yaml", "--cwd", ""]],
  [["smith.yaml", "--cwd", ""]],
])("an empty path is not the current folder: %j", async (args) => {
  const scene = new Scene();
  scene.agent();
  const { code, stderr, requests } = await scene.naisys(args);
  expect([code, requests.length]).toEqual([2, 0]);
  expect(stderr).toContain("is empty");
});

test("a result that cannot be written is a failure with its cause, not a closed pipe", async () => {
  const scene = new Scene();
  const args = ["-c", '"$0" run "$1" > /dev/full', BIN, scene.agent()];
  const { code, stderr } = await scene.naisys(args, [], { program: "sh" });
  expect(code).toBe(1);
  expect(stderr).toContain("no space left");
});

test("a username in another letter case keeps its home and its job", async () => {
  const scene = new Scene();
  await scene.run(["echo kept$((1+1)) | tee notes"], { args: ["--max-turns", "1"], code: 4 });
  const { turns, seen } = await scene.run(["cat ~/notes"], { config: { username: "Smith" } });
  expect(seen[0]).toContain("kept2");
  expect(turns[0].text).toContain("kept2");
});

test("a current folder that was deleted is named as the cause", async () => {
  const args = ["-c", 'mkdir gone && cd gone && rmdir ../gone && "$0" status', BIN];
  const { code, stderr } = await new Scene().naisys(args, [], { program: "sh" });
  expect([code, stderr]).toEqual([2, expect.stringContaining("current folder")]);
});

test("a shell without bash is refused before a model is paid", async () => {
  const { stderr, requests } = await new Scene().run([], { config: { shellEnv: { PATH: "/nowhere" } }, code: 2 });
  expect([requests.length, stderr]).toEqual([0, expect.stringContaining("bash is not on")]);
});

needing("bwrap")("a folder that is closed to the user is refused before a model is paid", async () => {
  for (const [folder, setting] of [
    ["work", "workingDirectory"],
    ["data/home", "NAISYS_FOLDER"],
    ["data/output", "NAISYS_FOLDER"],
  ]) {
    const scene = new Scene();
    mkdirSync(scene.data);
    mkdirSync(join(scene.folder, folder), { mode: 0o400 });
    const agent = scene.agent({ workingDirectory: folder === "work" ? folder : "." });
    // Without its capabilities, root too is bound by permissions.
    const args = ["--dev-bind", "/", "/", "--cap-drop", "ALL", BIN, "run", agent];
    const { code, stderr, requests } = await scene.naisys(args, [], { program: "bwrap" });
    expect([code, requests.length, stderr]).toEqual([2, 0, expect.stringContaining(`access, or change ${setting}`)]);
  }
});

test.each([
  [{ tokenMax: 10 }, 2],
  [{ tokenMax: 2000, agentPrompt: "word ".repeat(2000) }, 2],
  [{ tokenMax: 520 }, 0],
])("check speaks of a tokenMax that run refuses, and its advice works (%#)", async (config, code) => {
  const scene = new Scene();
  await scene.run([], { config, code: 2 });
  const checked = await scene.naisys(["check", scene.agent(config)]);
  expect(checked.code).toBe(code);
  await scene.run([], { config: { ...config, tokenMax: Number(/raise tokenMax to (\d+)/.exec(checked.stderr)[1]) } });
});
