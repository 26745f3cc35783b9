import { constants } from "node:os";

const GRACE_MS = 10_000;

export interface Termination {
  signal: AbortSignal;
  /** 128 and the number of the signal that came; without one, as if it had been SIGTERM. */
  exitCode(): number;
}

/** Turns the signals that end a program into an abort. A second one, or too long a goodbye, ends it at once. */
export function catchTermination(): Termination {
  const controller = new AbortController();
  let code = 128 + constants.signals.SIGTERM;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(code);
      code = 128 + constants.signals[name];
      controller.abort();
      setTimeout(() => process.exit(code), GRACE_MS).unref();
    });
  }
  return { signal: controller.signal, exitCode: () => code };
}
