import { resolve } from "node:path";
import { openAgentStore } from "../agent/store.js";
import { UsageError } from "../base/errors.js";
import { type AgentInput, defineAgent, loadAgentFile, loadAgents } from "../config/agent-file.js";
import { isFolder } from "../config/files.js";
import type { AgentOverrides, Environment } from "../config/types.js";
import { type RunOptions, runAlone, runTeam, type TeamResult } from "./run.js";

export interface Choices {
  model?: string;
  cwd?: string;
}

export type TargetOptions = Omit<RunOptions, "store"> & Choices & { onStoreNotice: (text: string) => void };

export function overridesOf({ model, cwd }: Choices, environment: Environment): AgentOverrides {
  // As from an unset variable. Resolved, it would hand the agent the current folder.
  if (cwd === "") throw new UsageError("--cwd is empty. Name a folder, or . for this one.");
  return {
    ...(model !== undefined && { shellModel: model }),
    ...(cwd !== undefined && { workingDirectory: resolve(environment.cwd, cwd) }),
  };
}

/** Runs an agent file, a folder of them, or an agent given as an object, unattended. */
export async function runTarget(target: string | AgentInput, options: TargetOptions): Promise<TeamResult> {
  const { environment } = options;
  const overrides = overridesOf(options, environment);
  const load = typeof target === "string" && isFolder(resolve(environment.cwd, target)) ? loadAgents : loadAgentFile;
  const loaded =
    typeof target === "string" ? load(target, environment, overrides) : defineAgent(target, environment, overrides);
  const store = await openAgentStore(environment, options.onStoreNotice);
  try {
    return await (Array.isArray(loaded)
      ? runTeam(loaded, { ...options, store })
      : runAlone(loaded, { ...options, store }));
  } finally {
    await store.close();
  }
}
