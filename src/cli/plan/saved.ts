// What `--resume` reads. It lies in the database's folder, which is private and which a sandbox hides.
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../base/errors.js";
import type { Masker } from "../../base/secrets.js";
import { isObject, parseJson } from "../../base/text.js";
import type { Environment } from "../../config/types.js";
import { readMemory } from "../../plan/memory.js";
import type { Memory, StepRecord } from "../../plan/types.js";
import type { ShellState } from "../../shell/types.js";
import { databaseFolder } from "../../store/open.js";
import { type Connection, isBusy, loadDriver } from "../../store/sqlite/driver.js";
import type { PlanFlags } from "./define.js";

/** The options that hold for a plan's whole life, unless `--resume` is given others. */
export type LastingFlags = Pick<PlanFlags, "agent" | "model" | "spendLimit" | "maxSteps" | "stepTimeout">;

export interface PlanState {
  flags: LastingFlags;
  memory: Memory;
  shell?: ShellState;
  /** With the guard's calls, and open calls at their worst. */
  spentDollars: number;
}

/** A line of the file. A step that has not changed since the line before is written as 0. */
type Line = Omit<PlanState, "memory"> & { memory: Omit<Memory, "steps"> & { steps?: (StepRecord | 0)[] } };

function plansOf({ dataFolder, cwd }: Environment): { folder: string; plans: string[] } {
  const folder = join(databaseFolder(dataFolder), "plans", createHash("sha256").update(cwd).digest("hex").slice(0, 16));
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return { folder, plans: names.map((name) => join(folder, name)).filter((plan) => existsSync(join(plan, "state"))) };
}

/** Undefined while another process holds it. Node has no file locks, so SQLite takes one, which ends with the process. */
function tryLock(plan: string): Connection | undefined {
  const Driver = loadDriver();
  let lock: Connection | undefined;
  try {
    lock = new Driver(join(plan, "lock"), { timeout: 100, fileMustExist: true });
    return lock.exec("pragma journal_mode = memory; begin exclusive");
  } catch (error) {
    lock?.close();
    if (isBusy(error) || !existsSync(plan)) return undefined;
    throw error;
  }
}

/** One plan's state, appended to as it changes, and held by one process at a time. */
export class SavedPlan {
  private written?: PlanState;
  private readonly file: string;

  private constructor(
    private readonly folder: string,
    private readonly lock: Connection | undefined,
  ) {
    this.file = join(folder, "state");
  }

  static existsIn(environment: Environment): boolean {
    return plansOf(environment).plans.length > 0;
  }

  /** It takes the place of the folder's unfinished plans, apart from those that are running. */
  static create(environment: Environment): SavedPlan {
    const { folder, plans } = plansOf(environment);
    for (const old of plans) {
      const lock = tryLock(old);
      if (lock) rmSync(old, { recursive: true, force: true });
      lock?.close();
    }
    const plan = join(folder, `${Date.now()}-${process.pid}`);
    mkdirSync(plan, { recursive: true, mode: 0o700 });
    writeFileSync(join(plan, "lock"), "", { mode: 0o600 });
    return new SavedPlan(plan, tryLock(plan));
  }

  static resume(environment: Environment): SavedPlan {
    const plan = plansOf(environment).plans.at(-1);
    if (!plan)
      throw new UsageError(`There is no unfinished plan in ${environment.cwd}. Start one with naisys plan "<goal>".`);
    const lock = tryLock(plan);
    if (!lock) throw new UsageError("This folder's plan is already running. Let it end, or stop it with Ctrl-C.");
    return new SavedPlan(plan, lock);
  }

  read(): PlanState {
    let state: Line | undefined;
    // A crash may have cut a line short. The step that waited for that line never began.
    for (const line of readFileSync(this.file, "utf8").split("\n").map(parseJson).filter(isObject) as Line[]) {
      const steps = line.memory?.steps?.map((step, index) => step || (state?.memory.steps?.[index] ?? 0));
      state = { ...state, ...line, memory: { ...line.memory, steps } };
    }
    try {
      const memory = readMemory(state?.memory);
      if (state && memory) return { ...state, memory };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
    }
    throw new UsageError(`The saved plan ${this.file} is damaged or from another version. Start a new plan.`);
  }

  write(state: PlanState, masker: Masker): void {
    const { written } = this;
    const steps = state.memory.steps?.map((step, at) =>
      isDeepStrictEqual(step, written?.memory.steps?.[at]) ? 0 : step,
    );
    const shell = state.shell === written?.shell ? undefined : state.shell;
    const line: Line = { ...state, shell, memory: masker.maskData({ ...state.memory, steps }) };
    appendFileSync(this.file, `\n${JSON.stringify(line)}`, { mode: 0o600, flush: true });
    this.written = state;
  }

  /** A finished plan leaves nothing. */
  close(): void {
    if (this.written?.memory.planComplete) rmSync(this.folder, { recursive: true, force: true });
    this.lock?.close();
  }
}
