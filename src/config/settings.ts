// From an agent file's values to its settings: keys, variables, validation, defaults and paths, in that order.
import { join } from "node:path";
import * as z from "zod/mini";
import { looksSecret } from "../base/secrets.js";
import { oneLine } from "../base/text.js";
import { resolvePath } from "./files.js";
import { dotted, type Path, type Report, valueAt } from "./problems.js";
import { agentSchema, USUAL_OUTPUT_TOKENS } from "./schema.js";
import { likelyMeant } from "./spelling.js";
import { tidy, withProperKeys } from "./tidy.js";
import type { AgentOverrides, AgentSettings, Environment, McpServer } from "./types.js";
import { Expander } from "./variables.js";

type Parsed = z.output<typeof agentSchema>;

const KEYS = Object.keys(agentSchema.shape);
/** Left blank, these are more likely a slip of indentation than a wish for no protection. */
const PROTECTIONS = ["sandbox", "commandProtection"];

export interface Context {
  directory: string;
  environment: Environment;
  overrides: AgentOverrides;
  report: Report;
  warn: Report;
}

/** The settings, which are only good when no problem was reported. */
export function resolveSettings(written: Record<string, unknown>, context: Context): AgentSettings | undefined {
  const { directory, environment, overrides } = context;
  const faulty = new Set<string>();
  const report: Report = (path, text) => {
    faulty.add(dotted(path));
    context.report(path, text);
  };
  const values = withProperKeys(written, KEYS, [], report);
  warnOfStrayKeys(values, context.warn);
  for (const key of PROTECTIONS.filter((name) => values[name] === null)) {
    report([key], `${key} has no value. Give it one, or remove the line.`);
  }

  // What the command line names is relative to the current folder, not to the file.
  const fromCwd = (path: string): string => resolvePath(path, environment.cwd, environment.userHome);
  const literals = {
    directory,
    shellModel: overrides.shellModel?.replace(/(?<=^script\/).+/, fromCwd),
    workingDirectory: overrides.workingDirectory && fromCwd(overrides.workingDirectory),
  };
  const expander = new Expander(
    { values, literals, keys: KEYS, env: environment.variables, settle: (...args) => settle(context, ...args) },
    report,
  );
  const tidied = tidy(agentSchema, expander.expandAll(), [], report);
  checkMcpEndpoints(tidied, expander, environment, report);

  const { data, error } = z.safeParse(agentSchema, tidied);
  for (const issue of error?.issues ?? []) {
    if (!faulty.has(dotted(issue.path))) reportIssue(issue, valueAt(tidied, issue.path), environment, report);
  }
  return data && complete(data, context);
}

function warnOfStrayKeys(values: Record<string, unknown>, warn: Report): void {
  for (const key of Object.keys(values).filter((name) => !KEYS.includes(name))) {
    const meant = likelyMeant(key, KEYS);
    if (meant) warn([key], `${key} is not a setting, so it is only a custom variable. Did you mean ${meant}?`);
    else if (/^(network|writable)$/i.test(key)) warn([key], `${key} has no effect here. Indent it under sandbox.`);
    else if (key === "directory") warn([key], "directory is always the file's folder. Did you mean workingDirectory?");
  }
}

function reportIssue(issue: z.core.$ZodIssue, value: unknown, environment: Environment, report: Report): void {
  const { path, message } = issue;
  const name = dotted(path);
  if (issue.code === "unrecognized_keys") {
    for (const key of issue.keys) report([...path, key], `${name} has no key ${key}. It must be ${message}.`);
  } else if (issue.code === "invalid_key") {
    report(path, `${name} is not a usable name. Write ${message}.`);
  } else if (value === undefined) {
    report(path, `${name} is missing. It must be ${message}.`);
  } else {
    const shown =
      typeof value === "object" ? "" : `, not ${oneLine(environment.masker.mask(JSON.stringify(value)), 60)}`;
    report(path, `${name} must be ${message}${shown}.`);
  }
}

/** The endpoint rule, for an MCP server whose address comes from the current folder's `.env`. */
function checkMcpEndpoints(values: unknown, expander: Expander, environment: Environment, report: Report): void {
  const isProjects = (name: string): boolean => environment.fromProject.includes(name);
  for (const server of Object.keys(valueAt(values, ["mcpServers"]) ?? {})) {
    const path: Path = ["mcpServers", server];
    const address = expander.envNamesAt([...path, "url"]).find((name) => isProjects(name) && namesHost(name));
    const key = expander
      .envNamesAt(path)
      .find((name) => !isProjects(name) && looksSecret(name, environment.variables[name]));
    if (address && key) {
      report(
        path,
        `${dotted(path)} would send ${key} to ${address}, which comes from this folder's .env. Put ${key} in that file too, or export ${address}.`,
      );
    }

    function namesHost(name: string): boolean {
      const url = String(valueAt(values, [...path, "url"]));
      return url.indexOf(environment.variables[name] ?? "") <= (/^\w+:\/\/[^/?#]*/.exec(url)?.[0].length ?? 0);
    }
  }
}

const usualOutputTokens = (tokenMax: number): number => Math.min(USUAL_OUTPUT_TOKENS, Math.ceil(tokenMax / 4));

/** What `${agent.KEY}` stands for: the same value that the setting will have. */
function settle(
  { directory, environment }: Context,
  key: string,
  text: string | undefined,
  other: (key: string) => string,
): string | undefined {
  if (key === "workingDirectory") {
    return text
      ? resolvePath(text, directory, environment.userHome)
      : join(environment.dataFolder, "home", other("username").toLowerCase());
  }
  if (text !== undefined || !KEYS.includes(key)) return text;
  if (["dreamModel", "webModel", "guardModel"].includes(key)) return other("shellModel");
  if (key === "outputTokenMax") return String(usualOutputTokens(Number(other("tokenMax"))));
  const usual = z.safeParse(agentSchema.shape[key as keyof Parsed], undefined).data;
  return typeof usual === "object" ? undefined : usual?.toString();
}

function complete(parsed: Parsed, { directory, environment }: Context): AgentSettings {
  const absolute = (path: string): string => resolvePath(path, directory, environment.userHome);
  const ifPath = (word: string): string => (/^(~|\.\.?)\//.test(word) ? absolute(word) : word);
  const mcpServer = ({
    url,
    headers = {},
    command = "",
    args = [],
    env = {},
  }: Parsed["mcpServers"][string]): McpServer =>
    url
      ? { url, headers }
      : { command: command.includes("/") ? absolute(command) : command, args: args.map(ifPath), env };
  const { shellModel, workingDirectory } = parsed;
  const sandbox = parsed.sandbox === true ? { network: true, writable: [] } : parsed.sandbox;
  return {
    ...parsed,
    dreamModel: parsed.dreamModel ?? shellModel,
    webModel: parsed.webModel ?? shellModel,
    guardModel: parsed.guardModel ?? shellModel,
    outputTokenMax: parsed.outputTokenMax ?? usualOutputTokens(parsed.tokenMax),
    sandbox: sandbox && { network: sandbox.network, writable: sandbox.writable.map(absolute) },
    workingDirectory: workingDirectory && absolute(workingDirectory),
    mcpServers: Object.fromEntries(
      Object.entries(parsed.mcpServers).map(([name, server]) => [name, mcpServer(server)]),
    ),
  };
}
