import { dirname } from "node:path";
import { agentFilesAt, parseAgent } from "../../config/agent-file.js";
import { statOf } from "../../config/files.js";
import type { AgentDefinition, Environment } from "../../config/types.js";
import type { StartOptions } from "../host.js";

/** A deployment's definition: an agent file as it was written, and how it was deployed. */
export interface Parcel {
  file: string;
  text: string;
  task?: string;
  /** Its folder, if that was deployed whole. */
  team?: string;
}

export const pack = ({ file, text, task, team }: Parcel): string => JSON.stringify({ file, text, task, team });

export const parcelOf = (packed: string): Parcel => JSON.parse(packed) as Parcel;

/** Resolves a deployment's variables with this worker's own. */
export function unpack(packed: string, environment: Environment): { definition: AgentDefinition } & StartOptions {
  const { file, text, task, team } = parcelOf(packed);
  const definition = parseAgent(text, { file, directory: dirname(file) }, environment);
  // If the team's files are on this host, a sandbox must keep them unchanged for the next deployment.
  const files = team && definition.settings.sandbox && statOf(file) ? agentFilesAt(team) : [];
  return { definition, task, team: team === undefined ? undefined : { name: team, files } };
}
