import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import type { AgentServices } from "../agent/builtin.js";
import { printable } from "../base/text.js";

interface ScriptRun {
  /** Paths among them must be absolute. */
  args: string[];
  input?: Buffer;
  signal?: AbortSignal;
}

/**
 * Runs an sh script with the variables and the reach of the agent's shell. Built-in commands touch files only in this
 * way, so the kernel enforces the sandbox and no check of a path can go stale. Rejects with the script's complaint.
 */
export async function runAsAgent(agent: AgentServices, script: string, run: ScriptRun): Promise<Buffer> {
  const { input, signal } = run;
  const plain = { program: "/bin/sh", args: ["-c", script, "sh", ...run.args] };
  const { program, args } = agent.sandbox?.wrap(plain.program, plain.args, "/") ?? plain;
  const child = spawn(program, args, { cwd: "/", env: agent.shellVariables, signal });
  // A script that fails stops reading, and its own message says why.
  child.stdin.on("error", () => {}).end(input);
  const [output, complaint] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, "exit")]);
  if (child.exitCode !== 0) throw new Error(printable(complaint).trim() || `${program} was killed.`);
  return output;
}
