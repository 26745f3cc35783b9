import { SpendLimitError } from "../agent/gate.js";
import { messageOf, UsageError } from "../base/errors.js";
import { oneLine } from "../base/text.js";
import { InvalidPlanError, StepLimitError, StuckError } from "./errors.js";
import { adoptSteps, dropIfOpen, isOpen } from "./graph.js";
import { closePlan } from "./memory.js";
import { readPlan } from "./parse.js";
import { Schedule } from "./schedule.js";
import type { Session } from "./session.js";
import { flowOf, runStep } from "./step.js";
import { findTool } from "./tool.js";
import type { AgentResponse, Plan, PlanEvent, Status, StepRecord } from "./types.js";

type Ending = Omit<AgentResponse, "memory">;
type Reason = Extract<PlanEvent, { type: "plan" }>["reason"];

/** Takes a run as far as it can go. Whatever happens, it returns memory that can be resumed. */
export async function runPlan(session: Session, given?: Plan): Promise<AgentResponse> {
  let ending: Ending | undefined;
  try {
    if (given) ending = await adoptGiven(session, given);
    while (!ending) ending = await advance(session);
    await session.checkpoint();
  } catch (error) {
    const status = statusOf(error, session.signal);
    ending = { status, message: status === "cancelled" ? "Cancelled." : messageOf(error), error };
    // The first fault is the one to report, and the memory is returned in any case.
    await session.checkpoint().catch(() => {});
  }
  return { ...ending, memory: session.snapshot() };
}

function statusOf(error: unknown, signal: AbortSignal): Status {
  if (signal.aborted) return "cancelled";
  if (error instanceof SpendLimitError) return "spendLimit";
  return error instanceof StepLimitError ? "stepLimit" : "failed";
}

/** Does the one thing that is most urgent. No step is running when it begins or ends. */
async function advance(session: Session): Promise<Ending | undefined> {
  const { memory, steps, settings } = session;
  session.signal.throwIfAborted();
  if (!memory.steps) return revise(session, "start", (rejection) => settings.planner.plan(session, rejection));

  const question = steps.find((step) => step.state === "needsResponse");
  if (question) return ask(session, question);

  const failed = steps.find((step) => needsRepair(step, session));
  if (failed) {
    session.spendRepair(`Step "${failed.id}" (${failed.text}) failed: ${oneLine(failed.result ?? "", 300)}`);
    return revise(session, "repair", (rejection) => settings.planner.repair(session, rejection));
  }
  if (memory.reviewDue || steps.some((step) => step.due === "review")) {
    return revise(session, "review", (rejection) => settings.reviewer.review(session, rejection));
  }

  const unapproved = steps.find((step) => step.state === "needsApproval" || step.state === "interrupted");
  if (unapproved) return ask(session, unapproved);

  return steps.some(isOpen) ? runSteps(session) : conclude(session);
}

function needsRepair(step: StepRecord, { settings }: Session): boolean {
  return step.due === "repair" && settings.onFailure === "repair";
}

/** Starts steps as their turns come, until one calls for the caller or the model. Those running are let finish. */
async function runSteps(session: Session): Promise<undefined> {
  const { steps, tools, settings, signal } = session;
  const schedule = new Schedule(steps, tools);
  const flow = flowOf(steps);
  const running = new Set<Promise<void>>();
  const faults: unknown[] = [];
  const started = new Set<StepRecord>();
  const holdsAll = (step: StepRecord): boolean =>
    step.state === "needsResponse" ||
    step.state === "needsApproval" ||
    step.due === "review" ||
    needsRepair(step, session);
  const start = (step: StepRecord): void => {
    started.add(step);
    const work = runStep(step, session, flow)
      .catch((error: unknown) => void faults.push(error))
      .then(() => {
        running.delete(work);
        if (holdsAll(step) || isOpen(step)) return;
        started.delete(step);
        if (step.state === "done") flow.results.set(step.id, step.result ?? "");
        schedule.close(step);
      });
    running.add(work);
  };
  for (;;) {
    const isHeld = faults.length > 0 || signal.aborted || [...started].some(holdsAll);
    for (let step; !isHeld && running.size < settings.parallelMax && (step = schedule.take()); ) start(step);
    if (running.size === 0) break;
    await Promise.race(running);
  }
  if (faults.length) throw faults[0];
}

async function ask(session: Session, step: StepRecord): Promise<Ending> {
  session.memory.asking = step.id;
  if (step.state === "needsResponse") return { status: "needsResponse", message: step.result ?? "" };
  const tool = findTool(session.tools, step.tool);
  const prepared = await tool?.prepare(step.input ?? {}, flowOf(session.steps).results).catch(() => undefined);
  const call = `${step.tool} ${JSON.stringify(prepared?.filled ?? step.input)}`;
  const message =
    step.state === "interrupted"
      ? `"${step.text}" was interrupted, and may have partly run: ${call}\nRun it again? (yes/no)`
      : `"${step.text}" needs approval: ${call}\nRun it? (yes/no)`;
  return { status: "needsApproval", message };
}

/** Asks a chain for a plan until it gives one that is valid. */
async function revise(
  session: Session,
  reason: Reason,
  write: (rejection?: string) => Promise<Plan | undefined>,
): Promise<Ending | undefined> {
  const outcome = await session.insist(write, async (plan) => plan && validate(session, plan));
  if (typeof outcome === "string" && reason === "repair") throw new StuckError(outcome);
  // The marks come off before the checkpoint, so that a resumed run does not pay for this again.
  const settled = reason === "review" ? "review" : "repair";
  for (const step of Array.isArray(outcome) ? outcome : session.steps) if (step.due === settled) delete step.due;
  if (reason === "review") delete session.memory.reviewDue;
  return outcome === undefined ? undefined : adopt(session, reason, outcome);
}

async function adoptGiven(session: Session, plan: Plan): Promise<Ending | undefined> {
  const outcome = await validate(session, plan).catch((error: unknown) => {
    throw error instanceof InvalidPlanError ? new UsageError(`The plan cannot run. ${error.message}`) : error;
  });
  return adopt(session, "start", outcome);
}

/** The answer, or the whole plan as it would stand. */
async function validate(session: Session, written: Plan): Promise<string | StepRecord[]> {
  const { tools, stepMax, onFailure } = session.settings;
  const plan = readPlan(written);
  if ("answer" in plan) return plan.answer;
  const checkCount = (count: number): void => {
    if (count > stepMax)
      throw new StepLimitError(`The plan has ${count} steps, and the limit is ${stepMax}. Raise stepMax to go on.`);
  };
  checkCount(plan.steps.length);
  const steps = await adoptSteps(session.steps, plan.steps, { tools, tolerant: onFailure === "report" });
  checkCount(steps.filter((step) => step.state !== "dropped").length);
  return steps;
}

async function adopt(session: Session, reason: Reason, outcome: string | StepRecord[]): Promise<Ending | undefined> {
  const { memory, settings } = session;
  const isAnswer = typeof outcome === "string";
  memory.steps = isAnswer ? session.steps.map(dropIfOpen) : outcome;
  const steps = memory.steps.map((step) => ({ ...step }));
  await session.emit({ type: "plan", reason, steps }, reason === "review" ? settings.reviewer : settings.planner);
  if (isAnswer) return complete(session, outcome);
  await session.checkpoint();
  return undefined;
}

async function conclude(session: Session): Promise<Ending | undefined> {
  // The result of a question is the user's own reply, which is no answer to them.
  const questions = doneWith(session, "requiresResponse");
  const direct = doneWith(session, "returnDirect").filter((step) => !questions.includes(step));
  if (direct.length) return complete(session, direct.map((step) => step.result).join("\n\n"));
  const outcome = await session.insist(
    (rejection) => session.settings.executor.conclude(session, rejection),
    (plan) => validate(session, plan),
  );
  if (typeof outcome === "string") return complete(session, outcome, { streamed: true });
  session.spendRepair("The model still asks for more steps.");
  return adopt(session, "more", outcome);
}

function complete(session: Session, message: string, { streamed = false } = {}): Ending {
  closePlan(session.memory, message, doneWith(session, "requiresResponse"));
  if (!streamed) session.onText?.(message);
  return { status: "completed", message };
}

function doneWith({ steps, tools }: Session, flag: "returnDirect" | "requiresResponse"): StepRecord[] {
  return steps.filter((step) => step.state === "done" && findTool(tools, step.tool)?.[flag]);
}
