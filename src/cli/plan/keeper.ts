import { resolve } from "node:path";
import { UsageError } from "../../base/errors.js";
import { toDollars, toNanodollars } from "../../base/money.js";
import type { Masker } from "../../base/secrets.js";
import type { Environment } from "../../config/types.js";
import type { Memory } from "../../plan/types.js";
import type { ShellState } from "../../shell/types.js";
import type { Ledger } from "../../store/types.js";
import type { PlanFlags } from "./define.js";
import { PlanLedger } from "./ledger.js";
import { type LastingFlags, type PlanState, SavedPlan } from "./saved.js";

/** Gathers what `--resume` will need, and saves it from the moment the user agrees to a plan. */
export class Keeper {
  /** What an earlier run saved. */
  readonly before?: PlanState;
  readonly flags: LastingFlags;
  private saved?: SavedPlan;
  private ledger?: PlanLedger;
  private latest?: { memory: Memory; shell?: ShellState; masker: Masker };

  constructor(
    private readonly environment: Environment,
    { resume, agent, model, spendLimit, maxSteps, stepTimeout }: PlanFlags,
  ) {
    this.saved = resume ? SavedPlan.resume(environment) : undefined;
    this.before = this.saved?.read();
    const given = Object.entries({ agent: agent && resolve(agent), model, spendLimit, maxSteps, stepTimeout });
    this.flags = { ...this.before?.flags, ...Object.fromEntries(given.filter(([, value]) => value !== undefined)) };
    if (this.flags.agent !== undefined && spendLimit !== undefined) {
      throw new UsageError(`This plan has the spend limit of ${this.flags.agent}. Raise spendLimitDollars there.`);
    }
  }

  get canResume(): boolean {
    return this.saved !== undefined;
  }

  /** For a plan with no agent, and so with a limit of its own. */
  ownLedger(stored: Ledger): Ledger {
    return (this.ledger = new PlanLedger(toNanodollars(this.before?.spentDollars ?? 0), stored, () => this.write()));
  }

  begin(): void {
    this.saved ??= SavedPlan.create(this.environment);
  }

  checkpoint(memory: Memory, shell: ShellState | undefined, masker: Masker): void {
    this.latest = { memory, shell, masker };
    this.write();
  }

  close(): void {
    this.saved?.close();
  }

  private write(): void {
    if (!this.latest) return;
    const { masker, ...state } = this.latest;
    const { spent = 0, reserved = 0 } = this.ledger ?? {};
    this.saved?.write({ ...state, flags: this.flags, spentDollars: toDollars(spent + reserved) }, masker);
  }
}
