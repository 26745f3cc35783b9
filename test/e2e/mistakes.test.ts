import { expect, test } from "vitest";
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
