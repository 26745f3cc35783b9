import { messageOf, NaisysError, UsageError } from "../base/errors.js";
import { toDollars } from "../base/money.js";
import { sleep } from "../base/time.js";
import type { Ending } from "./events.js";
import { SpendLimitError } from "./gate.js";
import type { AgentParts } from "./parts.js";
import { type Judgement, Progress } from "./progress.js";

const IDLE_NUDGES = {
  end: "No command ran. Send one; if the job is done, completetask '<result>'; to wait, pause <seconds> or llmail wait",
  length:
    "Your reply was cut off at the length limit, so nothing ran. Think less, and write big files in several parts",
  refusal: "The provider stopped your reply, so nothing ran. Try another way",
};
const NEARLY_FULL = "Your context is nearly full. Now run endsession '<note: what is done, what is next>'";

const STOPPED: Ending = { status: "stopped", result: "Stopped. Run it again to go on." };

export interface RunLimits {
  /** A `NaisysError` as its reason words the result. */
  signal?: AbortSignal;
  maxTurns?: number;
  timeoutSeconds?: number;
}

export type RunResult = Ending & { costDollars: number; turns: number };

/** The loop: a model at a shell, turn after turn. */
export class Agent {
  private turns = 0;
  private readonly progress = new Progress();

  constructor(readonly parts: AgentParts) {}

  /** Takes turns until the job ends or a limit is met. It throws only for wrong configuration. */
  async run({ signal, maxTurns = Infinity, timeoutSeconds }: RunLimits = {}): Promise<RunResult> {
    const timer = new AbortController();
    if (timeoutSeconds !== undefined)
      sleep(timeoutSeconds * 1000, timer.signal).then(
        () => timer.abort(),
        () => {},
      );
    const stop = AbortSignal.any([timer.signal, this.parts.stopped, ...(signal ? [signal] : [])]);
    let ending: Ending | undefined;
    try {
      while (!ending && this.turns < maxTurns) ending = await this.turn(stop);
      ending ??= { status: "turn-limit", result: `The turn limit of ${maxTurns} is reached. Run it again to go on.` };
    } catch (error) {
      if (timer.signal.aborted) {
        ending = {
          status: "time-limit",
          result: `The limit of ${timeoutSeconds} s is reached. Run it again to go on.`,
        };
      } else if (stop.aborted) {
        ending = stop.reason instanceof NaisysError ? { ...STOPPED, result: stop.reason.message } : STOPPED;
      } else if (error instanceof UsageError) throw error;
      else ending = endingOf(error);
    } finally {
      timer.abort();
    }
    // First, so that the result comes last and counts all that the subagents spent.
    await this.parts.closeBuiltins();
    return this.end(ending);
  }

  /** Makes the context ready for a request: a new session if one is due, and its initial commands. */
  async prepare(signal: AbortSignal): Promise<Ending | undefined> {
    const { sessions, operator, transcript } = this.parts;
    for (;;) {
      signal.throwIfAborted();
      const { effect, number } = transcript.context;
      if (effect?.kind === "complete") return { status: "completed", result: effect.result };
      if (await sessions.due()) {
        await sessions.open(signal);
        const stuck = number > 0 && (await this.heed(this.progress.afterSession()));
        if (stuck) return stuck;
      } else if (!(await operator.runInitialCommand(signal))) return undefined;
    }
  }

  /** One model call and its commands. Gives an ending if the job cannot or need not go on. */
  async turn(signal: AbortSignal): Promise<Ending | undefined> {
    const { sessions, inbox, mind, operator, transcript } = this.parts;
    let ending = await this.prepare(signal);
    if (!ending && (await inbox.deliver(sessions.outputTokenMax))) {
      this.progress.reset();
      ending = await this.prepare(signal);
    }
    if (ending) return ending;

    const thought = await mind.think(signal);
    if ("retry" in thought) return this.turn(signal);
    this.turns++;
    const steps = await operator.carryOut(thought.reply, signal);

    const { effect } = transcript.context;
    if (effect?.kind === "complete") return { status: "completed", result: effect.result };
    signal.throwIfAborted();
    if (!effect && sessions.nearlyFull) await transcript.tell(NEARLY_FULL);
    const { progress } = this;
    return this.heed(
      steps.length > 0 ? progress.afterSteps(steps) : progress.afterIdleReply(IDLE_NUDGES[thought.stop]),
    );
  }

  /** Records how the job ended. At the console the agent may go on afterwards. */
  async end(ending: Ending): Promise<RunResult> {
    const { transcript, budget, masker } = this.parts;
    const result = masker.maskData({ ...ending, costDollars: toDollars(budget.spent), turns: this.turns });
    const finished = ending.status === "completed" ? [{ type: "finished" as const }] : [];
    await transcript.record([...finished, { type: "result", ...result }], { status: { state: ending.status } });
    return result;
  }

  /** A person has spoken or given the word, so what looked like a cycle may not be one. */
  encourage(): void {
    this.progress.reset();
  }

  private async heed(judgement: Judgement): Promise<Ending | undefined> {
    if (judgement && "stuck" in judgement) return { status: "stuck", result: judgement.stuck };
    if (judgement) await this.parts.transcript.tell(judgement.nudge);
    return undefined;
  }
}

export function endingOf(error: unknown): Ending {
  return { status: error instanceof SpendLimitError ? "spend-limit" : "failed", result: messageOf(error) };
}
