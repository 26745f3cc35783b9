import { resolve } from "node:path";
import type { AgentStore } from "../../agent/events.js";
import { profileOf } from "../../agent/parts.js";
import { UsageError } from "../../base/errors.js";
import { loadAgents, secretsOf } from "../../config/agent-file.js";
import { readConfigFile, statOf } from "../../config/files.js";
import { shownPath } from "../../config/remarks.js";
import type { AgentSettings, Environment } from "../../config/types.js";
import { isUnresolved } from "../../config/variables.js";
import { isWanted } from "../../store/deployments.js";
import type { Deployment } from "../../store/types.js";
import { type Parcel, pack, parcelOf } from "./parcel.js";
import { checkPortability, needsItsFolder } from "./portability.js";

export interface Candidate extends Parcel {
  /** With its variables unresolved. */
  settings: AgentSettings;
}

/** `completed`: it is unchanged, and its job is done. */
export type DeployOutcome = "deployed" | "updated" | "started" | "unchanged" | "completed";

/** Validates an agent file or a folder of them, without looking up any variable. */
export function readCandidates(
  target: string,
  task: string | undefined,
  environment: Environment,
): { candidates: Candidate[]; warnings: string[] } {
  const path = resolve(environment.cwd, target);
  const stats = statOf(path);
  if (stats?.isFIFO()) throw new UsageError(`${target} is a pipe. Save the agent to a file, and deploy that.`);
  const agents = loadAgents(path, { ...environment, leavesUnresolved: true }, {}, checkPortability);
  const job = { task: task && environment.masker.mask(task), team: stats?.isDirectory() ? path : undefined };
  const candidates = agents.map(({ settings, file = path }) => ({
    ...job,
    file,
    text: readConfigFile(file),
    settings,
  }));
  const leaks = candidates.flatMap((candidate) => findLeak(candidate, environment) ?? []);
  if (leaks.length > 0) throw new UsageError(leaks.join("\n"));

  const folder = agents.find(needsItsFolder)?.directory;
  const advice = folder
    ? [`Only agent files are deployed. Workers need what they name in ${folder} at that path.`]
    : [];
  return { candidates, warnings: [...agents.flatMap(({ warnings }) => warnings), ...advice] };
}

/** Comments count too, since the file is stored as it is. */
function findLeak({ file, text, settings }: Candidate, environment: Environment): string | undefined {
  const masker = environment.masker.with(secretsOf(settings).filter((secret) => !isUnresolved(secret)));
  const line = text.split(/\r\n?|\n/).findIndex((each) => masker.mask(each) !== each);
  const values = JSON.stringify(settings);
  if (line < 0 && JSON.stringify(masker.maskData(settings)) === values) return undefined;
  const place = `${shownPath(file, environment)}${line < 0 ? "" : `:${line + 1}`}`;
  return `${place}: this holds a secret, and no secret may enter the database. Write \${env.NAME}, and set NAME on the workers.`;
}

/** Stores all of them or none. One that is running or done, and has not changed, is left alone unless `fresh`. */
export async function deploy(store: AgentStore, candidates: Candidate[], fresh?: boolean): Promise<DeployOutcome[]> {
  const weighed = await Promise.all(candidates.map((candidate) => weigh(store, candidate, fresh)));
  const changed = weighed.filter(({ outcome }) => outcome !== "unchanged" && outcome !== "completed");
  await store.agents.register(changed.map(({ settings, team, task }) => profileOf(settings, { team, task })));
  await store.deployments.put(
    changed.map(({ settings: { username, hosts }, ...parcel }) => ({
      name: username,
      definition: pack(parcel),
      hosts,
      course: { fresh },
    })),
  );
  return weighed.map(({ outcome }) => outcome);
}

async function weigh(
  store: AgentStore,
  candidate: Candidate,
  fresh?: boolean,
): Promise<Candidate & { outcome: DeployOutcome }> {
  const { username } = candidate.settings;
  const [before, agent] = await Promise.all([store.deployments.get(username), store.agents.get(username)]);
  if (agent?.holder && (!before || agent.lead)) {
    const { pid, host } = agent.holder;
    throw new UsageError(
      `${username} is already running (process ${pid} on ${host}), and not as a deployed agent. End it with \`naisys stop ${username}\`.`,
    );
  }
  if (!before) return { ...candidate, outcome: "deployed" };
  // One file of a folder that was deployed whole stays in its team.
  const { file, team } = parcelOf(before.definition);
  const next = file === candidate.file ? { ...candidate, team: candidate.team ?? team } : candidate;
  return { ...next, outcome: outcomeOf(before, pack(next), fresh) };
}

function outcomeOf(before: Deployment, definition: string, fresh?: boolean): DeployOutcome {
  if (before.definition !== definition) return "updated";
  if (fresh) return "started";
  if (before.course.ending === "completed") return "completed";
  return isWanted(before) && !before.course.trouble ? "unchanged" : "started";
}
