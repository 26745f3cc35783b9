// Turns written steps into a validated graph.
import { isDeepStrictEqual } from "node:util";
import { InvalidPlanError } from "./errors.js";
import { referencesIn } from "./references.js";
import { findTool, type StructuredTool, unknownTool } from "./tool.js";
import type { Step, StepRecord } from "./types.js";

const FAULTS_SHOWN = 10;

export const isOpen = ({ state }: StepRecord): boolean => state !== "done" && state !== "failed" && state !== "dropped";

/** Whether `written` asks for what `old` stands for. The executor may have filled in `old` since it was written. */
const sameWork = (written: Step, old: Step): boolean =>
  (written.tool ?? old.tool) === old.tool &&
  (written.input ? isDeepStrictEqual(written.input, old.input) : written.text === old.text);

/**
 * The plan that results when `written` replaces the open steps of `current`. Finished work is kept, and a step that
 * is left out stays on record as dropped. A faulty step throws, or with `tolerant` is recorded as failed.
 */
export async function adoptSteps(
  current: readonly StepRecord[],
  written: readonly Step[],
  { tools, tolerant }: { tools: readonly StructuredTool[]; tolerant: boolean },
): Promise<StepRecord[]> {
  const done = new Map(current.filter((step) => step.state === "done").map((step) => [step.id, step]));
  const fresh = written
    .map((step) => (step.tool ? { ...step, tool: findTool(tools, step.tool)?.name ?? step.tool } : step))
    .filter((step) => !(done.has(step.id) && sameWork(step, done.get(step.id) as Step)));
  const usable = new Set([...done.keys(), ...fresh.map((step) => step.id)]);
  const faults = new Map<Step, string>();
  const seen = new Set<string>();
  const records: StepRecord[] = [];
  for (const step of fresh) {
    const named = [...(step.after ?? []), ...referencesIn(step.input).map(({ id }) => id)];
    const record: StepRecord = { ...step, state: "pending", needs: [...new Set(named)].filter((id) => usable.has(id)) };
    const fault = seen.has(step.id) ? "Another step has this id." : await faultOf(step, usable, tools);
    if (fault) faults.set(record, fault);
    if (seen.has(step.id)) record.id = freeId(step.id, seen);
    seen.add(record.id);
    records.push(record);
  }
  const ordered = inOrder(records, faults);
  if (faults.size && !tolerant) {
    const lines = [...faults].map(([step, fault]) => `Step "${step.id}": ${fault}`);
    throw new InvalidPlanError(lines.slice(0, FAULTS_SHOWN).join("\n"));
  }
  for (const [step, result] of faults) Object.assign(step, { state: "failed", result, needs: [] });
  return [...history(current, ordered), ...ordered];
}

async function faultOf(step: Step, usable: Set<string>, tools: readonly StructuredTool[]): Promise<string | undefined> {
  if (!/^[\w-]+$/.test(step.id)) return "An id holds only letters, digits, _ and -.";
  const missing = step.after?.find((id) => !usable.has(id));
  if (missing !== undefined) return `It comes after "${missing}", which is neither finished nor in the plan.`;
  for (const { id, part } of referencesIn(step.input)) {
    if (!usable.has(id) && !part) {
      return `{{${id}}} is neither finished nor in the plan. To mean the text itself, write {{!${id}}}.`;
    }
    if (usable.has(id) && part)
      return `{{${id}${part}}}: only a whole result can be used. Leave out "input" to pick from it.`;
  }
  if (step.tool === undefined) return undefined;
  const tool = findTool(tools, step.tool);
  if (!tool) return unknownTool(tools, step.tool);
  const fault = step.input && (await tool.check(step.input));
  return fault && `Bad input for ${tool.name}: ${fault}`;
}

/** As written, but with no step before one that it needs. */
function inOrder(steps: StepRecord[], faults: Map<Step, string>): StepRecord[] {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const placed = new Set<StepRecord>();
  const path: StepRecord[] = [];
  const place = (step: StepRecord | undefined): void => {
    if (!step || placed.has(step)) return;
    if (path.includes(step)) {
      const cycle = path.slice(path.indexOf(step));
      const shown = [...cycle, step].map(({ id }) => id).join(" → ");
      for (const member of cycle) faults.set(member, `It waits for itself, in the cycle ${shown}.`);
      return;
    }
    path.push(step);
    for (const id of step.needs) place(byId.get(id));
    path.pop();
    placed.add(step);
  };
  steps.forEach(place);
  return [...placed];
}

/** What stays on record of the old plan. Where a new step takes an old one's id, the old one gets another. */
function history(current: readonly StepRecord[], fresh: StepRecord[]): StepRecord[] {
  const freshIds = new Set(fresh.map((step) => step.id));
  const taken = new Set([...freshIds, ...current.map((step) => step.id)]);
  return current.flatMap((old): StepRecord[] => {
    const successor = isOpen(old) ? fresh.find((step) => sameWork(step, old)) : undefined;
    const wasInterrupted = old.state === "interrupted";
    // A rewrite is no way round the question whether to run an interrupted step again.
    if (wasInterrupted && successor?.state === "pending")
      Object.assign(successor, { state: old.state, tool: old.tool, input: old.input });
    const isEdited = isOpen(old) && !wasInterrupted && fresh.some(({ id, text }) => id === old.id && text === old.text);
    if (successor || isEdited) return [];
    const id = freshIds.has(old.id) ? freeId(old.id, taken) : old.id;
    taken.add(id);
    return [{ ...dropIfOpen(old), id, needs: [] }];
  });
}

export function dropIfOpen(step: StepRecord): StepRecord {
  if (!isOpen(step)) return step;
  return {
    ...step,
    state: "dropped",
    ...(step.state === "interrupted" && { result: "It was interrupted, and may have partly run." }),
  };
}

function freeId(id: string, taken: Set<string>): string {
  let count = 1;
  while (taken.has(`${id}-${count}`)) count++;
  return `${id}-${count}`;
}
