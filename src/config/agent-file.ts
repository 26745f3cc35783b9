import { readdirSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { UsageError } from "../base/errors.js";
import { isWithin, readConfigFile } from "./files.js";
import { isMapping, type Path } from "./problems.js";
import type { AgentInput } from "./schema.js";
import { resolveSettings } from "./settings.js";
import type { AgentDefinition, AgentOverrides, Environment } from "./types.js";
import { readYaml, type YamlFile } from "./yaml.js";

export type { AgentInput } from "./schema.js";
export { secretsOf } from "./secrets.js";

type Origin = Pick<AgentDefinition, "file" | "directory">;

const MOST_LINES_SHOWN = 30;

export function loadAgentFile(path: string, environment: Environment, overrides?: AgentOverrides): AgentDefinition {
  const file = resolve(environment.cwd, path);
  return parseAgent(readConfigFile(file), { file, directory: dirname(file) }, environment, overrides);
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
): AgentDefinition[] {
  const problems: string[] = [];
  const byName = new Map<string, AgentDefinition>();
  for (const file of agentFilesAt(resolve(environment.cwd, fileOrFolder))) {
    try {
      const agent = loadAgentFile(file, environment, overrides);
      const { username } = agent.settings;
      const other = byName.get(username.toLowerCase())?.file;
      if (!other) byName.set(username.toLowerCase(), agent);
      else
        problems.push(
          `${shown(other, environment)} and ${shown(file, environment)} both have the username ${username}. Rename one.`,
        );
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      problems.push(error.message);
    }
  }
  if (problems.length) throw new UsageError(problems.join("\n"));
  return [...byName.values()];
}

/** `path` itself, or the agent files directly in it, sorted. Hidden files are editors' and archivers' leavings. */
export function agentFilesAt(path: string): string[] {
  const isFolder = (entry: string): boolean => statSync(entry, { throwIfNoEntry: false })?.isDirectory() ?? false;
  if (!isFolder(path)) return [path];
  const names = readdirSync(path).filter((name) => /^[^.].*\.ya?ml$/i.test(name) && !isFolder(join(path, name)));
  if (!names.length)
    throw new UsageError(`${path} has no .yaml or .yml file directly in it. Write one with \`naisys init\`.`);
  return names.sort().map((name) => join(path, name));
}

function shown(file: string, { cwd }: Environment): string {
  return isWithin(cwd, file) ? relative(cwd, file) : file;
}

function define(
  source: YamlFile,
  origin: Origin,
  environment: Environment,
  overrides: AgentOverrides = {},
): AgentDefinition {
  type Remark = { text: string; line?: number; path?: Path };
  const problems: Remark[] = [...source.faults];
  const warnings: Remark[] = [];
  const where = origin.file ? shown(origin.file, environment) : "agent";
  const worded = (remarks: Remark[]): string[] => {
    const distinct = [...new Map(remarks.map((remark) => [`${remark.line}${remark.text}`, remark])).values()];
    const lines = distinct
      .slice(0, MOST_LINES_SHOWN)
      .map(({ text, path = [], line = source.lineOf(path) }) => ({ text, line }))
      .sort((a, b) => (a.line ?? 0) - (b.line ?? 0))
      .map(({ text, line }) => environment.masker.mask(`${where}${line ? `:${line}` : ""}: ${text}`));
    return distinct.length > lines.length ? [...lines, `${where}: and ${distinct.length - lines.length} more.`] : lines;
  };

  if (isMapping(source.data)) {
    const settings = resolveSettings(source.data, {
      directory: origin.directory,
      environment,
      overrides,
      report: (path, text) => problems.push({ path, text }),
      warn: (path, text) => warnings.push({ path, text }),
    });
    if (settings && !problems.length) return { ...origin, settings, warnings: worded(warnings) };
  } else if (!problems.length) {
    problems.push({
      text: "An agent file is `key: value` lines, with at least username, agentPrompt and spendLimitDollars. `naisys init` writes one.",
    });
  }
  // A misspelt key often explains a missing one.
  throw new UsageError(worded([...problems, ...warnings]).join("\n"));
}
