import { mkdirSync } from "node:fs";
import { toSpendLimit } from "../../agent/budget.js";
import { Gate } from "../../agent/gate.js";
import { openAgentStore } from "../../agent/store.js";
import { openWorkplace } from "../../agent/workplace.js";
import { Cleanups } from "../../base/cleanups.js";
import { EXIT_CODES, messageOf, NaisysError, UsageError } from "../../base/errors.js";
import { formatDollars, type Nanodollars, toDollars } from "../../base/money.js";
import type { Environment } from "../../config/types.js";
import type { Plan } from "../../plan/types.js";
import { databaseFolder } from "../../store/open.js";
import { cliEnvironment } from "../environment.js";
import { catchTermination } from "../signals.js";
import { assemble, type Parts, planAgent } from "./assemble.js";
import { Checklist } from "./checklist.js";
import type { PlanFlags } from "./define.js";
import { Dialogue } from "./dialogue.js";
import { draftPlan } from "./draft.js";
import { Keeper } from "./keeper.js";
import { readPlanFile } from "./plan-file.js";
import { Questions } from "./questions.js";
import { type LastingFlags, SavedPlan } from "./saved.js";

interface Job {
  /** The goal, or on resuming a reply. */
  words: string;
  plan?: Plan;
  flags: PlanFlags;
  environment: Environment;
  hasTerminal: boolean;
  signal: AbortSignal;
  cleanups: Cleanups;
}

/** Resolves to the exit code. */
export async function planCommand(typed: string, flags: PlanFlags): Promise<number> {
  const hasTerminal = process.stdin.isTTY && process.stderr.isTTY;
  const { goal, plan } = flags.from === undefined ? {} : readPlanFile(flags.from);
  const words = typed.trim() || goal?.trim() || (plan ? "Run these steps, and report the results." : "");
  if (!words && !flags.resume)
    throw new UsageError('Give a goal, as in: naisys plan "find the five largest files here"');
  if (flags.retry && !flags.resume) throw new UsageError("--retry goes with --resume.");
  if (!hasTerminal && !flags.yes && !flags.dryRun) {
    throw new UsageError(
      "There is no terminal at which to confirm the plan. Add --yes to run it, or --dry-run to see it.",
    );
  }
  const termination = catchTermination();
  const job: Job = {
    words,
    plan,
    flags,
    environment: cliEnvironment(),
    hasTerminal,
    signal: termination.signal,
    cleanups: new Cleanups(),
  };
  try {
    const code = await runJob(job);
    return code && termination.signal.aborted ? termination.exitCode() : code;
  } finally {
    await job.cleanups.run();
  }
}

async function runJob(job: Job): Promise<number> {
  const { words, plan, flags, environment, signal, cleanups } = job;
  const keeper = new Keeper(environment, flags);
  cleanups.add(() => keeper.close());
  const { parts, checklist, spent } = await openParts(job, keeper);
  const { workplace, questions, notify } = parts;
  const { agent, runner } = await assemble(parts);
  cleanups.add(() => runner.shells.close());
  const dialogue = new Dialogue({
    agent,
    flags,
    cwd: workplace.cwd,
    checklist,
    questions,
    signal,
    onAgreed: () => keeper.begin(),
    onCheckpoint: (memory) => keeper.checkpoint(memory, runner.shells.state, workplace.masker),
  });
  try {
    if (flags.dryRun) {
      process.stdout.write(`${await draftPlan(agent, words, { plan, signal }, workplace.masker)}\n`);
      return EXIT_CODES.completed;
    }
    const { before } = keeper;
    if (!before && SavedPlan.existsIn(environment))
      notify("This folder has an unfinished plan, which a new one replaces.");
    const { status, message, error } = await (before
      ? dialogue.resume(before.memory, words)
      : dialogue.start(words, plan));
    if (status !== "completed") throw error;
    process.stdout.write(`${checklist.clean(message)}\n`);
    return EXIT_CODES.completed;
  } catch (error) {
    checklist.close();
    notify(`naisys: ${signal.aborted ? "Cancelled." : withFlagNames(messageOf(error), keeper.flags)}`);
    if (keeper.canResume && !(error instanceof UsageError)) notify("Continue with: naisys plan --resume");
    return error instanceof NaisysError ? error.exitCode : EXIT_CODES.failed;
  } finally {
    if (spent() > 0) notify(`Spent ${formatDollars(toDollars(spent()))}.`);
  }
}

async function openParts(
  { flags: { yes, dryRun = false }, environment, hasTerminal, signal, cleanups }: Job,
  keeper: Keeper,
): Promise<{ parts: Parts; checklist: Checklist; spent: () => Nanodollars }> {
  const { flags, before } = keeper;
  const definition = planAgent(flags, environment);
  // A sandbox hides only what exists when it is made, and the plan will be saved in here.
  mkdirSync(databaseFolder(environment.dataFolder), { recursive: true, mode: 0o700 });
  const workplace = await openWorkplace(definition, environment);
  const checklist = new Checklist(workplace.masker);
  const notify = (text: string): void => checklist.print(text);
  definition.warnings.forEach(notify);
  const questions = hasTerminal ? new Questions(checklist, signal) : undefined;
  cleanups.add(() => questions?.close());
  if (!yes && !dryRun) questions?.listen();

  const store = await openAgentStore(environment, notify);
  cleanups.add(() => store.close());
  const stored = store.spending.ledger(definition.settings.username);
  let spent = 0;
  const gate = new Gate({
    ledger: definition.file ? stored : keeper.ownLedger(stored),
    limit: () => toSpendLimit(definition.settings),
    masker: workplace.masker,
    sleepsForWindow: true,
    onNotice: notify,
    onSpend: (amount) => void (spent += amount),
  });
  const parts = { definition, environment, workplace, flags, gate, questions, restore: before?.shell, dryRun, notify };
  return { parts, checklist, spent: () => spent };
}

/** The engine's remedies name settings, which here are options. */
function withFlagNames(message: string, { agent }: LastingFlags): string {
  const named = message.replace("Raise stepMax", "Raise --max-steps");
  return agent ? named : named.replace("Raise spendLimitDollars", "Raise --spend-limit");
}
