// One step, from its turn to its result.
import { inspect } from "node:util";
import { messageOf } from "../base/errors.js";
import { isObject } from "../base/text.js";
import { HaltError, InvalidPlanError } from "./errors.js";
import { isOpen } from "./graph.js";
import { referencesIn } from "./references.js";
import type { Session } from "./session.js";
import { findTool, type StructuredTool, unknownTool } from "./tool.js";
import type { Action, StepRecord } from "./types.js";

/** How long a cancelled run waits for a tool that has not stopped. */
const CANCEL_GRACE_MS = 1000;

/** What passes between steps: the results so far, and the ids whose results a step still to run takes. */
export interface Flow {
  results: Map<string, string>;
  referenced: Set<string>;
}

export function flowOf(steps: readonly StepRecord[]): Flow {
  return {
    results: new Map(steps.filter((step) => step.state === "done").map((step) => [step.id, step.result ?? ""])),
    referenced: new Set(steps.filter(isOpen).flatMap((step) => referencesIn(step.input).map(({ id }) => id))),
  };
}

/** Throws only what must end the run. A fault of the step's own is recorded in it. */
export async function runStep(step: StepRecord, session: Session, { results, referenced }: Flow): Promise<void> {
  const unmet = step.needs.find((id) => !results.has(id));
  if (unmet !== undefined) return fail(step, `Not run, since step ${unmet} failed.`, session);
  if (!step.input) {
    const action = await judge(step, session);
    if ("answer" in action) {
      await session.emit({ type: "stepStart", step: { ...step, state: "running" } }, session.settings.executor);
      return finish(step, { state: "done", result: action.answer }, session);
    }
    Object.assign(step, action);
  }
  const tool = findTool(session.tools, step.tool);
  if (!tool) return fail(step, unknownTool(session.tools, `${step.tool}`), session);
  let value: unknown;
  try {
    ({ value } = await tool.prepare(step.input ?? {}, results));
  } catch (error) {
    return fail(step, messageOf(error), session);
  }
  if (tool.requiresApproval && !step.approved) step.state = "needsApproval";
  else await callTool(step, tool, value, session, referenced.has(step.id));
}

async function judge(step: StepRecord, session: Session): Promise<Action> {
  const { tools, settings } = session;
  const planned = findTool(tools, step.tool);
  if (planned) {
    const { properties, additionalProperties } = await planned.jsonSchema();
    const takesNothing = isObject(properties) && Object.keys(properties).length === 0 && !additionalProperties;
    if (takesNothing) return { tool: planned.name, input: {} };
  }
  return session.insist(
    (rejection) => settings.executor.decide({ ...step }, session, rejection),
    async (action) => {
      const tool = "tool" in action ? findTool(tools, action.tool) : undefined;
      if (planned && tool !== planned) throw new InvalidPlanError(`Step ${step.id} must call ${planned.name}.`);
      if ("answer" in action) return action;
      if (!tool) throw new InvalidPlanError(unknownTool(tools, action.tool));
      const fault = await tool.check(action.input);
      if (fault) throw new InvalidPlanError(`Bad input for ${tool.name}: ${fault}`);
      return { tool: tool.name, input: action.input };
    },
  );
}

async function callTool(
  step: StepRecord,
  tool: StructuredTool,
  input: unknown,
  session: Session,
  referenced: boolean,
): Promise<void> {
  const { signal } = session;
  step.state = "running";
  try {
    await session.emit({ type: "stepStart", step: { ...step } }, session.settings.executor);
    await session.checkpoint();
    signal.throwIfAborted();
  } catch (error) {
    step.state = "pending";
    throw error;
  }
  let result: string;
  try {
    const output = await untilAbandoned(tool.func(input, { step: { ...step }, signal, referenced }), signal);
    result = textOf(output);
  } catch (error) {
    if (!(error instanceof HaltError) && !signal.aborted) {
      return fail(step, error instanceof Error ? messageOf(error) : textOf(error), session);
    }
    step.state = error instanceof HaltError ? error.state : "interrupted";
    throw error instanceof HaltError ? error.cause : signal.reason;
  }
  const state = tool.requiresResponse ? "needsResponse" : "done";
  await finish(step, { state, result, ...(tool.requiresReview && { due: "review" }) }, session);
}

function textOf(value: unknown): string {
  try {
    return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  } catch {
    // It holds a bigint or a cycle. The tool has done its work, which a repair would repeat.
    return inspect(value, { depth: 8, maxArrayLength: null, maxStringLength: null });
  }
}

function untilAbandoned(work: unknown, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const abandon = (): void => void (timer = setTimeout(() => reject(signal.reason), CANCEL_GRACE_MS));
    if (signal.aborted) abandon();
    else signal.addEventListener("abort", abandon);
    void Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => {
        clearTimeout(timer);
        signal.removeEventListener("abort", abandon);
      });
  });
}

function fail(step: StepRecord, result: string, session: Session): Promise<void> {
  return finish(step, { state: "failed", result, due: "repair" }, session);
}

async function finish(step: StepRecord, ending: Partial<StepRecord>, session: Session): Promise<void> {
  Object.assign(step, ending);
  await session.checkpoint();
  await session.emit({ type: "stepResult", step: { ...step } }, session.settings.executor);
}
