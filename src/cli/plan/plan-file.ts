import { readFileSync, statSync } from "node:fs";
import { messageOf, UsageError } from "../../base/errors.js";
import { isObject, printable } from "../../base/text.js";
import { readPlan } from "../../plan/parse.js";
import type { Memory, Plan } from "../../plan/types.js";

const LARGEST_FILE_BYTES = 16 * 2 ** 20;
const STEP_KEYS = ["id", "text", "tool", "input", "after", "independent"] as const;

export function formatPlanFile({ goal, steps = [] }: Memory, answer?: string): string {
  const written = steps.map((step) => Object.fromEntries(STEP_KEYS.map((key) => [key, step[key]])));
  const json = JSON.stringify(answer === undefined ? { goal, steps: written } : { goal, answer }, null, 2);
  // JSON lets some control characters through. Spelt out, they are JSON escapes.
  return printable(json);
}

export function readPlanFile(file: string): { goal?: string; plan: Plan } {
  try {
    const stats = statSync(file);
    if (stats.isCharacterDevice() || stats.size > LARGEST_FILE_BYTES)
      throw new Error("It must be a file of at most 16 MB.");
    const written: unknown = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    const plan = readPlan(written);
    const { goal, steps } = isObject(written) ? written : { goal: undefined, steps: written };
    // A misspelt "input" would leave the command to the model.
    for (const [index, step] of (Array.isArray(steps) ? steps : []).entries()) {
      const stray = isObject(step) && Object.keys(step).find((key) => !STEP_KEYS.some((known) => known === key));
      if (stray)
        throw new Error(`Step ${index + 1} has the unknown key "${stray}". The keys are ${STEP_KEYS.join(", ")}.`);
    }
    return { plan, goal: typeof goal === "string" ? goal : undefined };
  } catch (error) {
    throw new UsageError(`Cannot use the plan ${file}: ${messageOf(error)}\n--dry-run prints a plan to start from.`);
  }
}
