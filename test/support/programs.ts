import { spawnSync } from "node:child_process";
import { test } from "vitest";

export const has = (program) => spawnSync("sh", ["-c", 'command -v "$0"', program]).status === 0;

/** `test`, visibly skipped where one of these programs is not on the PATH. */
export const needing = (...programs) => test.skipIf(!programs.every(has));
