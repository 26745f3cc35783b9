import { spawn } from "node:child_process";
import { once } from "node:events";
import { isAbsolute } from "node:path";
import { buffer, text } from "node:stream/consumers";
import type { AgentServices } from "../agent/builtin.js";
import { homeFolder } from "../config/files.js";
import { printable } from "../base/text.js";
import { agentVariables } from "../shell/environment.js";

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

/** How to start a program with the variables, the home and the reach of the agent's shell. */
export function launchAsAgent(agent: AgentServices, program: string, args: string[], cwd: string): Launch {
  const home = homeFolder(agent.settings.username, agent.environment);
  return {
    ...(agent.sandbox?.wrap(program, args, cwd) ?? { program, args }),
    cwd,
    env: agentVariables(agent.shellVariables, home),
  };
}

/** A path that the agent wrote in the folder `cwd`. Not normalised: after a symlink, only the system knows where `..` leads. */
export function absolutePath({ settings, environment }: AgentServices, path: string, cwd: string): string {
  // bash leaves a quoted ~ alone.
  if (path.startsWith("~/")) return homeFolder(settings.username, environment) + path.slice(1);
  return isAbsolute(path) ? path : `${cwd}/${path.replace(/^\.\//, "")}`;
}

interface ScriptRun {
  /** Paths among them must be absolute. */
  args: string[];
  input?: Buffer;
  signal?: AbortSignal;
}

/**
 * Runs an sh script as the agent. Built-in commands touch files only in this way, so the kernel enforces the sandbox
 * and no check of a path can go stale. Rejects with the script's complaint.
 */
export async function runAsAgent(agent: AgentServices, script: string, run: ScriptRun): Promise<Buffer> {
  const { input, signal } = run;
  const { program, args, ...place } = launchAsAgent(agent, "/bin/sh", ["-c", script, "sh", ...run.args], "/");
  const child = spawn(program, args, { ...place, signal });
  // A script that fails stops reading, and its own message says why.
  child.stdin.on("error", () => {}).end(input);
  const [output, complaint] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, "exit")]);
  if (child.exitCode !== 0) throw new Error(printable(complaint).trim() || `${program} was killed.`);
  return output;
}
