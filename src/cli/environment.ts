import { UsageError } from "../base/errors.js";
import { type EnvironmentOptions, loadEnvironment } from "../config/environment.js";
import type { Environment } from "../config/types.js";
import { printNotice } from "./stdio.js";

function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    throw new UsageError("The current folder no longer exists. Change to another.");
  }
}

/** This process's environment, with its notices printed. */
export function cliEnvironment(options: Partial<EnvironmentOptions> = {}): Environment {
  const environment = loadEnvironment({ variables: process.env, cwd: currentFolder(), ...options });
  for (const notice of environment.notices) printNotice(notice);
  return environment;
}
