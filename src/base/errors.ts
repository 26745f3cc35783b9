/** The exit code for each way in which a run can end. */
export const EXIT_CODES = { completed: 0, failed: 1, usage: 2, spendLimit: 3, runLimit: 4, stuck: 5 } as const;

/** A failure whose message names its cause and remedy, so it is shown with no stack trace. */
export class NaisysError extends Error {
  readonly exitCode: number = EXIT_CODES.failed;
}

/** Wrong usage or configuration. */
export class UsageError extends NaisysError {
  override readonly exitCode: number = EXIT_CODES.usage;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
