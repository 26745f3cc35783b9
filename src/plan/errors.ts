import { EXIT_CODES, NaisysError } from "../base/errors.js";

/** A reply or a plan that cannot be used. The model is told why, and tries again. */
export class InvalidPlanError extends NaisysError {}

/** The repairs are used up, or the planner sees no way on. */
export class StuckError extends NaisysError {
  override readonly exitCode: number = EXIT_CODES.stuck;
}

export class StepLimitError extends NaisysError {
  override readonly exitCode: number = EXIT_CODES.runLimit;
}

/** Thrown by a tool, it ends the run rather than lead to a repair. `state` is what the step is left in. */
export class HaltError extends Error {
  constructor(
    cause: unknown,
    readonly state: "pending" | "interrupted",
  ) {
    super("A tool halted the run.", { cause });
  }
}
