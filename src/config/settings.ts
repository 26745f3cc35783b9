// From an agent file's values to its settings: keys, variables, validation, defaults and paths, in that order.
import * as z from "zod/mini";
import { oneLine } from "../base/text.js";
import { homeFolder, resolvePath } from "./files.js";
import { checkMcpEndpoints } from "./mcp-endpoints.js";
import { dotted, type Path, type Report, valueAt } from "./places.js";
import { AGENT_KEYS, agentSchema, USUAL_OUTPUT_TOKENS } from "./schema.js";
import { findStrayKeys } from "./stray-keys.js";
import { tidy, withProperKeys } from "./tidy.js";
import type { AgentOverrides, AgentSettings, Environment, McpServer } from "./types.js";
import { Expander, isUnresolved } from "./variables.js";

type Parsed = z.output<typeof agentSchema>;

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
  const values = withProperKeys(written, AGENT_KEYS, [], report);

  // What the command line names is relative to the current folder, not to the file.
  const fromCwd = (path: string): string => resolvePath(path, environment.cwd, environment.userHome);
  const literals = {
    directory,
    shellModel: overrides.shellModel?.replace(/(?<=^script\/).+/i, fromCwd),
    workingDirectory: overrides.workingDirectory && fromCwd(overrides.workingDirectory),
  };
  const { variables: env, leavesUnresolved } = environment;
  const expander = new Expander(
    { values, literals, keys: AGENT_KEYS, env, leavesUnresolved, settle: (...args) => settle(context, ...args) },
    report,
  );
  const expanded = expander.expandAll();
  if (expander.isTooLarge) return undefined;
  findStrayKeys(values, expander.usedKeys, report, context.warn);
  const tidied = tidy(agentSchema, expanded, [], report);
  checkMcpEndpoints(tidied, expander, environment, report);

  const { data, error } = z.safeParse(agentSchema, tidied);
  const awaited: Path[] = [];
  for (const issue of error?.issues ?? []) {
    const value = valueAt(tidied, issue.path);
    if (leavesUnresolved && issue.path[0] !== "username" && awaits(issue, value)) awaited.push(issue.path);
    else if (!faulty.has(dotted(issue.path))) reportIssue(issue, value, environment, report);
  }
  const parsed = awaited.length ? withStandIns(tidied, awaited) : data;
  return parsed && complete(parsed, context);
}

/** Whether a value may yet be right, once its variable is known. A union's fault is not placed within it. */
const awaits = ({ code }: z.core.$ZodIssue, value: unknown): boolean =>
  isUnresolved(code === "invalid_union" ? JSON.stringify(value) : value);

/** The settings with a default in place of each `awaited` value, or a stand-in where there is none. */
function withStandIns(values: unknown, awaited: Path[]): Parsed | undefined {
  const standIns = { spendLimitDollars: 1e-9, input: 0, output: 0 };
  for (const path of awaited) {
    const key = path.slice(-1);
    const standIn =
      key[0] === "url" ? `https://${String(valueAt(values, path)).replace(/\s/g, "")}` : valueAt(standIns, key);
    Reflect.set(valueAt(values, path.slice(0, -1)) as object, dotted(key), standIn);
  }
  return z.safeParse(agentSchema, values).data;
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
      typeof value === "object" ? "" : `, not ${oneLine(JSON.stringify(environment.masker.maskData(value)), 60)}`;
    report(path, `${name} must be ${message}${shown}.`);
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
    return text ? resolvePath(text, directory, environment.userHome) : homeFolder(other("username"), environment);
  }
  if (text !== undefined || !AGENT_KEYS.includes(key)) return text;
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
    // It is only ever shown, and is stored for others to see.
    title: environment.masker.mask(parsed.title),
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
