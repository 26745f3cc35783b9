import { printable } from "../base/text.js";
import { type EnvironmentOptions, loadEnvironment } from "../config/environment.js";
import type { Environment } from "../config/types.js";

/** This process's environment, with its notices printed. */
export function cliEnvironment(options: Partial<EnvironmentOptions> = {}): Environment {
  const environment = loadEnvironment({ variables: process.env, cwd: process.cwd(), ...options });
  for (const notice of environment.notices) process.stderr.write(`naisys: ${printable(notice)}\n`);
  return environment;
}
