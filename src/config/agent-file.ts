import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UsageError } from "../base/errors.js";
import { isObject } from "../base/text.js";
import { isFolder, readConfigFile } from "./files.js";
import { type Remark, shownPath, wordRemarks } from "./remarks.js";
import type { AgentInput } from "./schema.js";
import { type Context, resolveSettings } from "./settings.js";
import type { AgentDefinition, AgentOverrides, AgentSettings, Environment } from "./types.js";
import { readYaml, type YamlFile } from "./yaml.js";

export type { AgentInput } from "./schema.js";
export { secretsOf } from "./secrets.js";

export const AGENT_FILE_ENDING = /\.ya?ml$/i;
const NOT_AN_AGENT =
  "An agent file is `key: value` lines, with at least username, agentPrompt and spendLimitDollars. `naisys init` writes one.";

type Origin = Pick<AgentDefinition, "file" | "directory">;
/** A further check of valid settings, whose findings are shown with their file and line like any other. */
type Inspect = (settings: AgentSettings, context: Context) => void;

export function loadAgentFile(
  path: string,
  environment: Environment,
  overrides?: AgentOverrides,
  inspect?: Inspect,
): AgentDefinition {
  const file = resolve(environment.cwd, path);
  return define(readYaml(readConfigFile(file)), { file, directory: dirname(file) }, environment, overrides, inspect);
}

/** An agent from the text of its file. */
export function parseAgent(
  text: string,
  origin: Origin,
  environment: Environment,
  overrides?: AgentOverrides,
): AgentDefinition {
  return define(readYaml(text), origin, environment, overrides);
}

/** An agent that a program gives as an object. Its relative paths start at the current folder. */
export function defineAgent(input: AgentInput, environment: Environment, overrides?: AgentOverrides): AgentDefinition {
  const source = { data: input, faults: [], lineOf: () => undefined };
  return define(source, { directory: environment.cwd }, environment, overrides);
}

/** The agent in a file, or those of the files directly in a folder. */
export function loadAgents(
  fileOrFolder: string,
  environment: Environment,
  overrides?: AgentOverrides,
  inspect?: Inspect,
): AgentDefinition[] {
  // As from an unset variable. Resolved, it would be every agent in the current folder.
  if (fileOrFolder === "") throw new UsageError("The agent's path is empty. Name an agent file, or . for this folder.");
  const problems: string[] = [];
  const agents: AgentDefinition[] = [];
  const fileByName = new Map<string, string>();
  for (const file of agentFilesAt(resolve(environment.cwd, fileOrFolder))) {
    try {
      const agent = loadAgentFile(file, environment, overrides, inspect);
      const { username } = agent.settings;
      const [first, shown] = [fileByName.get(username.toLowerCase()), shownPath(file, environment)];
      if (first) problems.push(`${first} and ${shown} both have the username ${username}. Rename one.`);
      else fileByName.set(username.toLowerCase(), shown);
      agents.push(agent);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      problems.push(error.message);
    }
  }
  if (problems.length) throw new UsageError(problems.join("\n"));
  return agents;
}

/** `path` itself, or the agent files directly in it, sorted. Hidden files are editors' and archivers' leavings. */
export function agentFilesAt(path: string): string[] {
  if (!isFolder(path)) return [path];
  const files = readdirSync(path)
    .filter((name) => AGENT_FILE_ENDING.test(name) && !name.startsWith("."))
    .map((name) => join(path, name))
    .filter((file) => !isFolder(file));
  if (files.length) return files.sort();
  throw new UsageError(`${path} has no .yaml or .yml file directly in it. Write one with \`naisys init\`.`);
}

function define(
  source: YamlFile,
  origin: Origin,
  environment: Environment,
  overrides: AgentOverrides = {},
  inspect?: Inspect,
): AgentDefinition {
  const problems: Remark[] = [...source.faults];
  const warnings: Remark[] = [];
  const file = origin.file ? shownPath(origin.file, environment) : "agent";
  const worded = (remarks: Remark[]): string[] =>
    environment.masker.maskData(wordRemarks(remarks, file, source.lineOf));
  const context: Context = {
    directory: origin.directory,
    environment,
    overrides,
    report: (path, text) => problems.push({ path, text }),
    warn: (path, text) => warnings.push({ path, text }),
  };

  if (isObject(source.data)) {
    const settings = resolveSettings(source.data, context);
    if (settings && !problems.length) inspect?.(settings, context);
    if (settings && !problems.length) return { ...origin, settings, warnings: worded(warnings) };
  } else if (!problems.length) {
    problems.push({ text: NOT_AN_AGENT });
  }
  // A misspelt key often explains a missing one.
  throw new UsageError([...worded(problems), ...worded(warnings)].join("\n"));
}
