// What follows from the way in which a deployed agent's run ended.
import type { RunResult } from "../../agent/agent.js";
import { isWanted } from "../../store/deployments.js";
import type { Course, DeploymentSummary } from "../../store/types.js";

const FIRST_REST_MS = 15_000;
const LONGEST_REST_MS = 3_600_000;
/** With the rests between them, about three hours. */
const FAILURES_MAX = 10;

export const restMs = (failures: number): number => Math.min(FIRST_REST_MS * 2 ** (failures - 1), LONGEST_REST_MS);

export const isDue = (deployment: DeploymentSummary): boolean =>
  isWanted(deployment) && (deployment.course.retryAt ?? 0) <= Date.now();

/** Running it again would only spend more, to the same end. */
export const isFinal = ({ status }: RunResult): boolean => status !== "failed" && status !== "stopped";

export function afterRun(course: Course, run: RunResult, now: number): Course {
  // A worker that was frozen may report late.
  if (course.ending) return course;
  const { fresh, startSeq } = course;
  const { status, result, turns } = run;
  if (isFinal(run)) return { ending: status, ...(status !== "completed" && { trouble: result }) };
  const before = turns > 0 ? 0 : (course.failures ?? 0);
  if (status === "stopped") return { fresh, startSeq, failures: before };
  const failures = before + 1;
  if (failures >= FAILURES_MAX) return { ending: status, trouble: `It failed ${failures} times in a row. ${result}` };
  return { fresh, startSeq, failures, retryAt: now + restMs(failures), trouble: result };
}
