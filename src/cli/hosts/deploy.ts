import { printable } from "../../base/text.js";
import { type DeployOutcome, deploy, readCandidates } from "../../team/workers/deploy.js";
import { cliEnvironment } from "../environment.js";
import { readTask } from "../stdio.js";
import { withStore } from "../with-store.js";
import { requireDatabaseUrl } from "./database-url.js";
import type { DeployFlags } from "./define.js";

const WORDS: Record<DeployOutcome, string> = {
  deployed: "is deployed",
  updated: "is updated",
  started: "will start again",
  unchanged: "is unchanged",
  completed: "is unchanged, and has completed its job; --fresh runs it anew",
};

export async function deployTarget(target: string, { task, fresh }: DeployFlags): Promise<void> {
  const environment = cliEnvironment();
  requireDatabaseUrl("deploy", environment);
  const { candidates, warnings } = readCandidates(target, await readTask(task), environment);
  for (const warning of warnings) process.stderr.write(`naisys: warning: ${printable(warning)}\n`);
  await withStore(async (store) => {
    const outcomes = await deploy(store, candidates, fresh);
    return outcomes.map((outcome, i) => `${candidates[i]?.settings.username} ${WORDS[outcome]}.`).join("\n");
  }, environment);
}
