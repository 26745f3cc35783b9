import { accessSync, constants, mkdirSync, readdirSync, statSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { messageOf, UsageError } from "../base/errors.js";
import { findProgram } from "../base/programs.js";
import type { Masker } from "../base/secrets.js";
import { secretsOf } from "../config/agent-file.js";
import { homeFolder, isFolder } from "../config/files.js";
import type { AgentDefinition, AgentSettings, Environment } from "../config/types.js";
import { agentVariables } from "../shell/environment.js";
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
  const { home, cwd, outputs } = prepareFolders(settings, environment);

  const granted = settings.sandbox ? settings.sandbox.writable : [];
  const writable = [...new Set([home, cwd, environment.websiteFolder ?? home, ...granted])];
  const variables = { ...environment.inheritable, ...settings.shellEnv };
  const masker = environment.masker.with(secretsOf(settings));

  let sandbox: Sandbox | undefined;
  if (settings.sandbox) {
    const logs = htmlLogFolder(environment);
    for (const folder of [...writable, logs]) {
      usingFolder(folder, "sandbox.writable or WEBSITE_FOLDER", () => mkdirSync(folder, { recursive: true }));
    }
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

  // bash starts after the first request, which would be paid for in vain.
  if (!findProgram("bash", agentVariables(variables, home).PATH)) {
    throw new UsageError("bash is not on the shell's PATH. Install it, or add its folder to PATH or shellEnv.PATH.");
  }

  const place = { home, cwd, variables, masker, sandbox };
  return {
    ...place,
    writable,
    startShell(options) {
      const spillFolder = ownOutputFolder(outputs, username);
      return startShell({ ...place, username, spillFolder, outputTokenMax, commandTimeoutSeconds, ...options });
    },
  };
}

function prepareFolders(settings: AgentSettings, environment: Environment): Record<"home" | "cwd" | "outputs", string> {
  const { R_OK, W_OK, X_OK } = constants;
  const { dataFolder } = environment;
  const home = usingFolder(dataFolder, "NAISYS_FOLDER", () => homeFolder(settings.username, environment));
  const cwd = workingFolder(settings, environment);
  const outputs = join(dataFolder, "output");
  if (cwd !== home) {
    // A shell that cannot enter it would do the job in its home instead.
    usingFolder(cwd, "workingDirectory or --cwd", () => {
      if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
        throw new UsageError(
          `The working folder ${cwd} does not exist. Create it, or change workingDirectory or --cwd.`,
        );
      }
      accessSync(cwd, X_OK);
    });
  }
  usingFolder(dataFolder, "NAISYS_FOLDER", () => {
    for (const folder of [home, outputs]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(home, X_OK);
    accessSync(outputs, R_OK | W_OK | X_OK);
  });
  return { home, cwd, outputs };
}

/** Words a failure of the file system with the setting that chose the folder. */
function usingFolder<Result>(folder: string, setting: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`Cannot use ${folder} (${messageOf(error)}). Give this user access, or change ${setting}.`);
  }
}

/**
 * One for each runner, since a shell removes it as it ends, by when another worker of this host may have the agent.
 * Those of the agent's dead runners, which only a power cut or the like leaves, are cleared away.
 */
function ownOutputFolder(outputs: string, username: string): string {
  for (const name of isFolder(outputs) ? readdirSync(outputs) : []) {
    const { name: owner, ext } = parse(name);
    if (owner === username && !processInfo(Number(ext.slice(1)))) removeFolder(join(outputs, name));
  }
  return join(outputs, `${username}.${process.pid}`);
}
