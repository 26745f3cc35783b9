import { mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { UsageError } from "../base/errors.js";
import type { Masker } from "../base/secrets.js";
import { secretsOf } from "../config/agent-file.js";
import { homeFolder, isFolder } from "../config/files.js";
import type { AgentDefinition, AgentSettings, Environment } from "../config/types.js";
import { processInfo } from "../shell/processes.js";
import { startShell } from "../shell/shell.js";
import { removeFolder } from "../shell/system.js";
import type { Sandbox, Shell, ShellOptions } from "../shell/types.js";
import { databaseFolder } from "../store/open.js";

/** Where an agent works, and how far it can reach. */
export interface Workplace {
  home: string;
  cwd: string;
  /** The folders that are its to write in. */
  writable: string[];
  variables: Readonly<Record<string, string>>;
  masker: Masker;
  sandbox?: Sandbox;
  startShell(options: Pick<ShellOptions, "builtins" | "restore">): Promise<Shell>;
}

export function workingFolder({ username, workingDirectory }: AgentSettings, environment: Environment): string {
  return workingDirectory ?? homeFolder(username, environment);
}

export function htmlLogFolder({ websiteFolder, dataFolder }: Environment): string {
  return join(websiteFolder ?? dataFolder, "logs");
}

/** `teamFiles`: other agents' files, which a sandbox keeps unchangeable as it does the agent's own. */
export async function openWorkplace(
  definition: AgentDefinition,
  environment: Environment,
  teamFiles: string[] = [],
): Promise<Workplace> {
  const { settings } = definition;
  const { username, outputTokenMax, commandTimeoutSeconds } = settings;
  const home = homeFolder(username, environment);
  const cwd = workingFolder(settings, environment);
  if (cwd !== home && !isFolder(cwd)) {
    throw new UsageError(`The working folder ${cwd} does not exist. Create it, or change workingDirectory or --cwd.`);
  }
  mkdirSync(home, { recursive: true, mode: 0o700 });

  const granted = settings.sandbox ? settings.sandbox.writable : [];
  const writable = [...new Set([home, cwd, environment.websiteFolder ?? home, ...granted])];
  const variables = { ...environment.inheritable, ...settings.shellEnv };
  const masker = environment.masker.with(secretsOf(settings));

  let sandbox: Sandbox | undefined;
  if (settings.sandbox) {
    const logs = htmlLogFolder(environment);
    for (const folder of [...writable, logs]) mkdirSync(folder, { recursive: true });
    const folders = [environment.cwd, cwd, definition.directory, ...teamFiles.map(dirname)];
    // A folder of that name is a Python environment.
    const envFiles = [environment.userFile, ...folders.map((folder) => join(folder, ".env"))].filter(
      (path) => !isFolder(path),
    );
    const hidden = [...new Set([...envFiles, databaseFolder(environment.dataFolder), environment.userHome])];
    const readOnly = [...new Set([definition.file ?? [], teamFiles, logs].flat())];
    const { createSandbox } = await import("../shell/sandbox.js");
    sandbox = await createSandbox({ network: settings.sandbox.network, writable, hidden, readOnly }, variables);
  }

  const place = { home, cwd, variables, masker, sandbox };
  return {
    ...place,
    writable,
    startShell(options) {
      const spillFolder = ownOutputFolder(join(environment.dataFolder, "output"), username);
      return startShell({ ...place, username, spillFolder, outputTokenMax, commandTimeoutSeconds, ...options });
    },
  };
}

/**
 * One for each runner, since a shell removes it as it ends, by when another worker of this host may have the agent.
 * Those of the agent's dead runners, which only a power cut or the like leaves, are cleared away.
 */
function ownOutputFolder(outputs: string, username: string): string {
  for (const name of isFolder(outputs) ? readdirSync(outputs) : []) {
    const [owner, pid] = name.split("@");
    if (owner === username && !processInfo(Number(pid))) removeFolder(join(outputs, name));
  }
  return join(outputs, `${username}@${process.pid}`);
}
