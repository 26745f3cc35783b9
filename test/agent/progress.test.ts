import { expect, test } from "vitest";
import { Progress } from "../../src/agent/progress.js";

function judge(commands) {
  const progress = new Progress();
  return commands.map(
    (command) => Object.keys(progress.afterSteps([{ command, output: "same", waited: command === "wait" }]) ?? {})[0],
  );
}
const times = (count, ...commands) => Array.from({ length: count }, () => commands).flat();

test("a cycle gets one nudge, then stops", () => {
  expect(judge(times(6, "a"))).toEqual([undefined, undefined, "nudge", undefined, undefined, "stuck"]);
  expect(judge(times(6, "a", "b", "c")).filter(Boolean)).toEqual(["nudge", "stuck"]);
});

test("waiting, and a command repeated between new ones, are no cycles", () => {
  expect(judge(times(30, "check", "wait")).filter(Boolean)).toEqual([]);
  expect(judge(Array.from({ length: 30 }, (_, i) => [`edit ${i}`, "test"]).flat()).filter(Boolean)).toEqual([]);
});
