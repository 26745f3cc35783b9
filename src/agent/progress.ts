import { createHash } from "node:crypto";

const IDLE_REPLIES_MAX = 4;
const LONGEST_CYCLE = 8;
const REPEATS_TO_NUDGE = 3;
const REPEATS_TO_STOP = 6;
const BARREN_SESSIONS_MAX = 3;
const REMEMBERED_STEPS = 2000;

export interface Step {
  command: string;
  output: string;
  /** It waited for something, so the same result again is no sign of a cycle. */
  waited: boolean;
}

export type Judgement = { nudge: string } | { stuck: string } | undefined;

/** What differs between two runs that found the same: the file of cut output, times of day, and durations. */
const INCIDENTAL = /\/output\/\S+|\d\d([:_])\d\d\1\d\d([._]\d+)?|\b\d+(\.\d+)? ?(m?s|sec(ond)?s?)\b/g;

/** In an answer of one line, the time may be the point. */
const gist = (output: string): string => (output.includes("\n") ? output.replace(INCIDENTAL, "") : output);

const fingerprint = (steps: Step[]): string =>
  createHash("sha1")
    .update(JSON.stringify(steps.map(({ command, output }) => [command, gist(output)])))
    .digest("base64");

/** Notices a model that is going nowhere: replies with no command, cycles, and sessions with nothing new. */
export class Progress {
  private idleReplies = 0;
  private turns: string[] = [];
  private readonly seen = new Set<string>();
  private sessionHasNews = false;
  private barrenSessions = 0;

  /** Something came from outside, so what was a cycle may be one no longer. */
  reset(): void {
    this.idleReplies = this.barrenSessions = 0;
    this.turns = [];
    this.sessionHasNews = true;
  }

  /** A reply in which nothing could run; `nudge` says why. */
  afterIdleReply(nudge: string): Judgement {
    if (++this.idleReplies < IDLE_REPLIES_MAX) return { nudge };
    return this.stuck(`The model gave ${IDLE_REPLIES_MAX} replies in a row with no command that could run.`);
  }

  afterSteps(steps: Step[]): Judgement {
    this.idleReplies = 0;
    if (steps.some((step) => step.waited)) {
      this.reset();
      return undefined;
    }
    const turn = fingerprint(steps);
    this.sessionHasNews ||=
      !this.seen.has(turn) && steps.some(({ command }) => !/^\s*(endsession|comment)\b/.test(command));
    if (this.seen.add(turn).size > REMEMBERED_STEPS) this.seen.delete(this.seen.values().next().value ?? "");

    this.turns = [...this.turns.slice(1 - LONGEST_CYCLE * REPEATS_TO_STOP), turn];
    const periods = Array.from({ length: LONGEST_CYCLE }, (_, i) => this.repeats(i + 1));
    if (periods.some((repeats) => repeats >= REPEATS_TO_STOP)) {
      return this.stuck(`The model repeated the same commands with the same results ${REPEATS_TO_STOP} times.`);
    }
    if (!periods.includes(REPEATS_TO_NUDGE)) return undefined;
    return {
      nudge:
        "You are repeating the same commands with the same results. Try another way, or end with completetask and say what blocks you",
    };
  }

  afterSession(): Judgement {
    this.barrenSessions = this.sessionHasNews ? 0 : this.barrenSessions + 1;
    this.sessionHasNews = false;
    if (this.barrenSessions < BARREN_SESSIONS_MAX) return undefined;
    return this.stuck(
      `${BARREN_SESSIONS_MAX} sessions in a row did nothing new; tokenMax may be too small for the job.`,
    );
  }

  /** How many times over the latest turns repeat with this period. */
  private repeats(period: number): number {
    const { turns } = this;
    let length = period;
    while (length < turns.length && turns.at(-1 - length) === turns.at(period - 1 - length)) length++;
    return length / period;
  }

  private stuck(cause: string): Judgement {
    this.reset();
    return { stuck: `Stuck: ${cause} Clarify the task, or try a stronger model.` };
  }
}
