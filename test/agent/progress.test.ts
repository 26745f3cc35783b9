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

test.each([
  [(i) => `1 failed\nStart at 10:15:0${i}\nDuration ${i}.25s`, ["nudge", "stuck"]],
  [(i) => `npm error\nlog: 2027-01-04T10_15_0${i}_12${i}Z-debug.log`, ["nudge", "stuck"]],
  [(i) => `${i} failed\nDuration 1.25s`, []],
  [(i) => `10:15:0${i}`, []],
])("results are the same though their times differ: %#", (outputOf, expected) => {
  const progress = new Progress();
  const steps = Array.from({ length: 6 }, (_, i) => ({ command: "npm test", output: outputOf(i), waited: false }));
  expect(steps.flatMap((step) => Object.keys(progress.afterSteps([step]) ?? {}))).toEqual(expected);
});
