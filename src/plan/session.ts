import { setMaxListeners } from "node:events";
import { Gate } from "../agent/gate.js";
import { toDollars, toNanodollars } from "../base/money.js";
import { Masker, secretsIn } from "../base/secrets.js";
import { Queue } from "../base/time.js";
import { type Model, ModelError, type ModelReply } from "../model/types.js";
import { MemoryLedger } from "../store/memory-ledger.js";
import { describeRejection, describeRun } from "./describe.js";
import { InvalidPlanError, StuckError } from "./errors.js";
import type { RunOptions, Settings } from "./settings.js";
import type { StructuredTool } from "./tool.js";
import type { Callback, Memory, ModelQuestion, PlanEvent, RunContext, StepRecord } from "./types.js";

/** A prompt that overflows the window is tried with shorter results, down to this. */
const LEAST_RESULT_TOKENS = 500;

/** One call of `Agent.run`: its memory, money and listeners. Nothing here is shared with another run. */
export class Session implements RunContext {
  readonly tools: readonly StructuredTool[];
  readonly signal: AbortSignal;
  readonly onText?: (delta: string) => void;
  repairsLeft: number;
  private resultTokenMax: number;
  private readonly ledger: MemoryLedger;
  private readonly masker: Masker;
  private readonly gate: Gate;
  /** Listeners never overlap, even when steps do, so an older checkpoint cannot overwrite a newer one. */
  private readonly listeners = new Queue();

  constructor(
    readonly settings: Settings,
    readonly memory: Memory,
    private readonly options: RunOptions,
    private readonly resolve: (model: string | Model) => Promise<Model>,
  ) {
    this.tools = settings.tools;
    this.signal = AbortSignal.any(options.signal ? [options.signal] : []);
    // Every running step listens to it.
    setMaxListeners(0, this.signal);
    this.resultTokenMax = settings.resultTokenMax;
    this.onText = options.onText;
    this.repairsLeft = settings.repairMax;
    this.ledger = new MemoryLedger(toNanodollars(memory.spentDollars));
    this.masker = new Masker(secretsIn(settings.variables));
    this.gate =
      settings.gate ??
      new Gate({
        ledger: this.ledger,
        limit: () => ({ amount: toNanodollars(settings.spendLimitDollars) }),
        masker: this.masker,
        onNotice: (text) => this.notice(text),
      });
  }

  get steps(): StepRecord[] {
    return this.memory.steps ?? [];
  }

  describe(): string {
    // The gate would not recognise a secret that cutting has split.
    return describeRun(this.masker.maskData(this.memory), this.resultTokenMax);
  }

  async complete(question: ModelQuestion): Promise<ModelReply> {
    const { model = this.settings.model, purpose, system, text, jsonSchema, onText } = question;
    const { replyTokenMax: maxOutputTokens, reasoningEffort, gate, fallbackModel } = this.settings;
    const messages = [{ role: "user" as const, text }];
    const request = { system, messages, jsonSchema, maxOutputTokens, reasoningEffort, signal: this.signal, onText };
    try {
      const reply = await this.gate.complete({ model: await this.resolve(model), purpose, request });
      if (gate) this.ledger.spent += reply.cost;
      return reply;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      // Some providers take no schema with an open object in it.
      if (error.kind === "rejected" && jsonSchema) return this.complete({ ...question, jsonSchema: undefined });
      if (error.kind !== "transient" || !fallbackModel || model === fallbackModel) throw error;
      this.notice(`${error.message} Asking the fallback model.`);
      return this.complete({ ...question, model: fallbackModel });
    }
  }

  /** Uses up one repair, or ends the run. */
  spendRepair(fault: string): void {
    const { repairMax } = this.settings;
    if (this.repairsLeft === 0)
      throw new StuckError(`Gave up after ${repairMax} repair${repairMax === 1 ? "" : "s"}. ${fault}`);
    this.repairsLeft--;
  }

  /** Asks until `accept` takes the reply. Each further try is a repair. */
  async insist<Reply, Result>(
    ask: (rejection?: string) => Promise<Reply>,
    accept: (reply: Reply) => Promise<Result>,
  ): Promise<Result> {
    for (let rejection: string | undefined; ; ) {
      let reply: Reply | undefined;
      try {
        reply = await ask(rejection);
        return await accept(reply);
      } catch (error) {
        if (
          error instanceof ModelError &&
          error.kind === "overflow" &&
          this.steps.length &&
          this.resultTokenMax > LEAST_RESULT_TOKENS
        ) {
          this.resultTokenMax /= 2;
          continue;
        }
        if (!(error instanceof InvalidPlanError)) throw error;
        this.spendRepair(error.message);
        await this.emit({ type: "notice", text: `Asking the model again. ${error.message}` });
        rejection = describeRejection(error.message, reply);
      }
    }
  }

  /** A copy that later work does not change. Calls still open count at their worst. */
  snapshot(): Memory {
    const { memory, ledger } = this;
    const steps = memory.steps?.map((step) => ({ ...step }));
    return { ...memory, ...(steps && { steps }), spentDollars: toDollars(ledger.spent + ledger.reserved) };
  }

  /** The chain's callbacks hear first, then the agent's and the run's. */
  emit(event: PlanEvent, chain?: { callbacks?: readonly Callback[] }): Promise<void> {
    const callbacks = new Set([
      ...(chain?.callbacks ?? []),
      ...this.settings.callbacks,
      ...(this.options.callbacks ?? []),
    ]);
    return this.listeners.add(async () => {
      for (const callback of callbacks) await callback(event);
    });
  }

  /** For code that cannot wait for the callbacks. */
  notice(text: string): void {
    this.emit({ type: "notice", text }).catch(() => {});
  }

  async checkpoint(): Promise<void> {
    const { onCheckpoint = this.settings.onCheckpoint } = this.options;
    if (onCheckpoint) await this.listeners.add(() => onCheckpoint(this.snapshot()));
  }
}
