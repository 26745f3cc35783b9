import { type EnvironmentOptions, loadEnvironment } from "../config/environment.js";
import type { Environment } from "../config/types.js";
import { printNotice } from "./stdio.js";

/** This process's environment, with its notices printed. */
export function cliEnvironment(options: Partial<EnvironmentOptions> = {}): Environment {
  const environment = loadEnvironment({ variables: process.env, cwd: process.cwd(), ...options });
  for (const notice of environment.notices) printNotice(notice);
  return environment;
}
