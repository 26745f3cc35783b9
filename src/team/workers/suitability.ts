import { hostname } from "node:os";
import type { DeploymentSummary } from "../../store/types.js";
import { restMs } from "./course.js";

/** Beyond the rest that all workers give a failed agent, so that another gets the next try. */
const HEAD_START_MS = 5000;

/** Which deployments one worker will take: those for its labels, but for a while none that has failed here. */
export class Suitability {
  private readonly labels: Set<string>;
  private readonly declined = new Map<string, { version: number; times: number; until: number }>();

  constructor(labels: string[]) {
    this.labels = new Set([hostname(), ...labels].map((label) => label.toLowerCase()));
  }

  allows({ name, hosts, version }: DeploymentSummary): boolean {
    const declined = this.declined.get(name);
    if (declined?.version === version && Date.now() < declined.until) return false;
    return hosts.length === 0 || hosts.some((label) => this.labels.has(label.toLowerCase()));
  }

  decline({ name, version }: DeploymentSummary): void {
    const before = this.declined.get(name);
    const times = before?.version === version ? before.times + 1 : 1;
    this.declined.set(name, { version, times, until: Date.now() + restMs(times) + HEAD_START_MS });
  }
}
