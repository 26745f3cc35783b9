import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { toSpendLimit } from "../../agent/budget.js";
import { Gate } from "../../agent/gate.js";
import { openWorkplace } from "../../agent/workplace.js";
import { EXIT_CODES, messageOf, NaisysError, UsageError } from "../../base/errors.js";
import { formatDollars, toDollars, toNanodollars } from "../../base/money.js";
import type { Environment } from "../../config/types.js";
import type { Memory, Plan } from "../../plan/types.js";
import { databaseFolder, openStore } from "../../store/open.js";
import { cliEnvironment } from "../environment.js";
import { catchTermination } from "../signals.js";
import { assemble, planAgent } from "./assemble.js";
import { Checklist } from "./checklist.js";
import type { PlanFlags } from "./define.js";
import { Dialogue } from "./dialogue.js";
import { draftPlan } from "./draft.js";
import { PlanLedger } from "./ledger.js";
import { readPlanFile } from "./plan-file.js";
import { Questions } from "./questions.js";
import { type LastingFlags, type PlanState, SavedPlan } from "./saved.js";

const RESUME_HINT = "Continue with: naisys plan --resume";

interface Job {
  /** The goal, or on resuming a reply. */
  words: string;
  plan?: Plan;
  flags: PlanFlags;
  environment: Environment;
  hasTerminal: boolean;
  signal: AbortSignal;
  /** Done when the command ends, last first. */
  cleanups: (() => unknown)[];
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
  // A closed terminal or pipe must not keep the shells from being ended.
  process.stderr.on("error", () => {});
  const job: Job = {
    words,
    plan,
    flags,
    environment: cliEnvironment(),
    hasTerminal,
    signal: termination.signal,
    cleanups: [],
  };
  try {
    const code = await runJob(job);
    return code && termination.signal.aborted ? termination.exitCode() : code;
  } finally {
    for (const cleanup of job.cleanups.reverse()) await cleanup();
  }
}

function lastingFlags(
  { agent, model, spendLimit, maxSteps, stepTimeout }: PlanFlags,
  before?: LastingFlags,
): LastingFlags {
  const given = { agent: agent && resolve(agent), model, spendLimit, maxSteps, stepTimeout };
  const flags: LastingFlags = {
    ...before,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
  };
  if (flags.agent !== undefined && spendLimit !== undefined) {
    throw new UsageError(`This plan has the spend limit of ${flags.agent}. Raise spendLimitDollars there.`);
  }
  return flags;
}

async function runJob({ words, plan, flags: given, environment, hasTerminal, signal, cleanups }: Job): Promise<number> {
  let saved = given.resume ? SavedPlan.resume(environment) : undefined;
  cleanups.push(() => saved?.close());
  const before: PlanState | undefined = saved?.read();
  const flags = lastingFlags(given, before?.flags);
  const definition = planAgent(flags, environment);
  // A sandbox hides only what exists when it is made, and the plan will be saved in here.
  mkdirSync(databaseFolder(environment.dataFolder), { recursive: true, mode: 0o700 });
  const workplace = await openWorkplace(definition, environment);
  const { settings } = definition;
  const { masker } = workplace;
  const checklist = new Checklist(masker);
  const notify = (text: string): void => checklist.print(text);
  definition.warnings.forEach(notify);
  const questions = hasTerminal ? new Questions(checklist, signal) : undefined;
  cleanups.push(() => questions?.close());
  if (!given.yes && !given.dryRun) questions?.listen();

  const { dataFolder, variables } = environment;
  const store = await openStore({ dataFolder, databaseUrl: variables.NAISYS_DATABASE_URL, onNotice: notify });
  cleanups.push(() => store.close());
  let memory: Memory | undefined;
  const save = (latest: Memory | undefined = memory): void => {
    memory = latest;
    const spentDollars = toDollars(own.spent + own.reserved);
    if (memory) saved?.write({ flags, memory, shell: runner.shells.state, spentDollars }, masker);
  };
  const stored = store.spending.ledger(settings.username);
  const own = new PlanLedger(toNanodollars(before?.spentDollars ?? 0), stored, save);
  let spent = 0;
  const gate = new Gate({
    ledger: definition.file ? stored : own,
    limit: () => toSpendLimit(settings),
    masker,
    sleepsForWindow: true,
    onNotice: notify,
    onSpend: (amount) => void (spent += amount),
  });
  const dryRun = given.dryRun === true;
  const { agent, runner } = await assemble({
    definition,
    environment,
    workplace,
    flags,
    gate,
    questions,
    restore: before?.shell,
    dryRun,
    notify,
  });
  cleanups.push(() => runner.shells.close());

  try {
    if (dryRun) {
      process.stdout.write(`${await draftPlan(agent, words, { plan, signal }, masker)}\n`);
      return EXIT_CODES.completed;
    }
    if (!saved && SavedPlan.existsIn(environment))
      notify("This folder has an unfinished plan, which a new one replaces.");
    const onAgreed = (): void => void (saved ??= SavedPlan.create(environment));
    const dialogue = new Dialogue({
      agent,
      flags: given,
      cwd: workplace.cwd,
      checklist,
      questions,
      signal,
      onAgreed,
      onCheckpoint: save,
    });
    const { status, message, error } = await (before
      ? dialogue.resume(before.memory, words)
      : dialogue.start(words, plan));
    if (status !== "completed") throw error;
    process.stdout.write(`${checklist.clean(message)}\n`);
    return EXIT_CODES.completed;
  } catch (error) {
    checklist.close();
    const cause = signal.aborted ? "Cancelled." : messageOf(error);
    const remedy = cause.replace("Raise stepMax", "Raise --max-steps");
    notify(`naisys: ${definition.file ? remedy : remedy.replace("Raise spendLimitDollars", "Raise --spend-limit")}`);
    if (saved && !(error instanceof UsageError)) notify(RESUME_HINT);
    return error instanceof NaisysError ? error.exitCode : EXIT_CODES.failed;
  } finally {
    if (spent > 0) notify(`Spent ${formatDollars(toDollars(spent))}.`);
  }
}
