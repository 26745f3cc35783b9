import { expect, test } from "vitest";
import { afterRun } from "../../src/team/workers/course.js";

const run = (status, turns = 0) => ({ status, result: "Why.", costDollars: 0, turns });

test("failures in a row rest ever longer, up to an hour, and the tenth ends the deployment", () => {
  let course = { startSeq: 7 };
  const rests = [];
  for (course = afterRun(course, run("failed"), 0); !course.ending; course = afterRun(course, run("failed"), 0)) {
    expect(course.startSeq).toBe(7);
    rests.push(course.retryAt / 1000);
  }
  expect(rests).toEqual([15, 30, 60, 120, 240, 480, 960, 1920, 3600]);
  expect(course).toEqual({ ending: "failed", trouble: "It failed 10 times in a row. Why." });
});

test("only a turn forgives earlier failures, not a hand-over", () => {
  expect(afterRun({ failures: 9 }, run("failed", 1), 0)).toMatchObject({ failures: 1, retryAt: 15_000 });
  expect(afterRun({ failures: 9 }, run("stopped"), 0).failures).toBe(9);
  expect(afterRun({ failures: 9 }, run("stopped", 1), 0).failures).toBe(0);
});

test("a late report does not revive a job that has ended", () => {
  expect(afterRun({ ending: "completed" }, run("stopped", 1), 0)).toEqual({ ending: "completed" });
});
