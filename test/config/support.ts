import { expect } from "vitest";
import { UsageError } from "../../src/base/errors.js";
import { parseAgent } from "../../src/config/agent-file.js";
import { loadEnvironment } from "../../src/config/environment.js";

export const TOKEN = "token-0123456789abcdef";
export const BASE = "username: smith\nagentPrompt: Work.\nspendLimitDollars: 2\n";
const variables = {
  HOME: "/home/ann",
  NAISYS_FOLDER: "/data",
  SITE: "http://localhost/",
  LIMIT: "7.5",
  MY_TOKEN: TOKEN,
  SLY: "${env.MY_TOKEN} $& $1",
};
export const environment = loadEnvironment({ variables, cwd: "/cwd" });

export const parse = (text, overrides?) =>
  parseAgent(text, { file: "/team/a.yaml", directory: "/team" }, environment, overrides);
export const settingsOf = (more, overrides?) => parse(BASE + more, overrides).settings;

export function refusal(load) {
  try {
    load();
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
    return error.message;
  }
  throw new Error("It was accepted.");
}
