import { NaisysError, UsageError } from "../base/errors.js";
import { oneLine } from "../base/text.js";
import { localTime } from "../base/time.js";
import { takeTokens, takeWorstTokens, worstTokens } from "../base/tokens.js";
import type { Shell } from "../shell/types.js";
import type { Builtin } from "./builtin.js";
import { asTranscript, estimateInContext } from "./context.js";
import { readConventions } from "./conventions.js";
import { type DreamOptions, dream, squeeze } from "./dream.js";
import { leavesRoom } from "./prompt-room.js";
import { systemPrompt } from "./system-prompt.js";
import type { Workplace } from "./workplace.js";

const CONVENTIONS_SHARE = 0.2;
/** Shares of what the prompt and the task leave, so that a new session has a third of it to work in. */
const NOTE_SHARE = 0.25;
const DREAM_SHARE = 0.2;
const UNSEEN_SHARE = 0.2;
const DREAM_TOKENS_MAX = 1500;
const JOBS_SHOWN = 10;

export interface SessionsOptions extends DreamOptions {
  workplace: Workplace;
  shell: Shell;
  builtins: Builtin[];
  task?: string;
}

/** Decides when a session is over, and opens the next with all that must carry on. */
export class Sessions {
  private conventions = "";
  /** The system prompt as it would be now, in the format for which it was made. */
  private current?: { format: string; system: string };

  constructor(private readonly options: SessionsOptions) {}

  /** Throws unless the next session can hold `note` word for word. */
  checkNote(note: string): void {
    const most = Math.floor(this.freeTokens() * NOTE_SHARE);
    if (estimateInContext(note) <= most) return;
    throw new NaisysError(`the note is over ${most} tokens. Put the details in a file, and name it.`);
  }

  /** Whether the model should write its note now, while more output would still fit. */
  get nearlyFull(): boolean {
    const { transcript, mind } = this.options;
    const { context } = transcript;
    const capacity = context.capacity(mind.tokenLimit);
    return context.room(mind.tokenLimit) < Math.min(Math.max(this.outputTokenMax + 200, capacity / 10), capacity / 3);
  }

  /** `outputTokenMax`, or less where the context could not hold it. */
  get outputTokenMax(): number {
    const { settings, mind, transcript } = this.options;
    const share = mind.tokenLimit / (mind.tokenLimit < settings.tokenMax ? 4 : 2);
    return transcript.context.asEstimated(Math.min(settings.outputTokenMax, share));
  }

  /** Whether the next request needs a new session. */
  async due(): Promise<boolean> {
    const { transcript, mind, workplace } = this.options;
    const { context } = transcript;
    if (!this.current) await this.readConventions();
    const changed = context.system !== this.system() || context.model !== workplace.masker.mask(mind.primary.name);
    return changed || context.effect?.kind === "endSession" || mind.overflowed || context.room(mind.tokenLimit) < 0;
  }

  async open(signal: AbortSignal): Promise<void> {
    const { transcript, mind, shell, task } = this.options;
    const { context } = transcript;
    if (context.number > 0) await this.readConventions();
    this.refuseOversizedPrompt();
    const unseen = squeeze(context.unseen, this.freeTokens() * UNSEEN_SHARE);
    const handOver = [await this.writeHandOver(signal), unseen && `Since your last reply:\n${unseen}`]
      .filter(Boolean)
      .join("\n\n");
    mind.renew();

    const jobs = context.number > 0 ? await shell.jobs() : [];
    const text = [
      task && `Task:\n${task}`,
      handOver,
      jobs.length > 0 &&
        `Background jobs:\n${jobs
          .slice(0, JOBS_SHOWN)
          .map((job) => oneLine(job, 120))
          .join("\n")}`,
      context.program && `[still running: ${oneLine(context.program, 200)}; send wait, kill, or input]`,
      `[${localTime(Date.now()).slice(0, 10)}; you are in ${shell.state.cwd}]`,
    ]
      .filter(Boolean)
      .join("\n\n");
    const fields = { system: this.system(), handOver, program: context.program, turn: context.turn };
    await transcript.record([
      { type: "session", number: context.number + 1, model: mind.primary.name, text, context: fields },
    ]);
  }

  private async writeHandOver(signal: AbortSignal): Promise<string> {
    const { context } = this.options.transcript;
    const free = this.freeTokens();
    const dreamMax = Math.min(DREAM_TOKENS_MAX, Math.floor(free * DREAM_SHARE));
    if (context.replies === 0)
      return takeTokens(context.handOver, free * (NOTE_SHARE + DREAM_SHARE + UNSEEN_SHARE) + 40);

    const note = context.effect?.kind === "endSession" ? context.effect.note : "";
    const lastSteps = (): string => {
      const share = (note ? DREAM_SHARE : DREAM_SHARE + NOTE_SHARE) * free;
      const earlier = takeWorstTokens(context.handOver, (share * 2) / 3);
      const steps = squeeze(asTranscript(context.messages.slice(1)), share - worstTokens(earlier));
      return `Your last steps:\n${steps}${earlier && `\n\nFrom the session before that:\n${earlier}`}`;
    };
    const dreamt = await dream(this.options, dreamMax, signal);
    return [note && `Your note:\n${note}`, dreamt ? `Hand-over from your last session:\n${dreamt}` : lastSteps()]
      .filter(Boolean)
      .join("\n\n");
  }

  private async readConventions(): Promise<void> {
    const { workplace, mind } = this.options;
    const tokenMax = Math.floor(mind.tokenLimit * CONVENTIONS_SHARE);
    this.conventions = await readConventions(workplace.cwd, { tokenMax, sandbox: workplace.sandbox });
    this.current = undefined;
  }

  private system(): string {
    const { settings, mind, builtins, workplace } = this.options;
    const { format } = mind;
    if (this.current?.format !== format) {
      this.current = {
        format,
        system: workplace.masker.mask(systemPrompt(settings, format, builtins, this.conventions)),
      };
    }
    return this.current.system;
  }

  private fixedTokens(): number {
    return estimateInContext(this.system() + (this.options.task ?? ""));
  }

  private freeTokens(): number {
    const { transcript, mind } = this.options;
    return Math.max(0, transcript.context.capacity(mind.tokenLimit) - this.fixedTokens());
  }

  private refuseOversizedPrompt(): void {
    const { mind, settings, transcript } = this.options;
    const fixed = this.fixedTokens();
    if (leavesRoom(fixed, mind.tokenLimit, transcript.context.capacity(mind.tokenLimit))) return;
    const [limit, remedy] =
      mind.tokenLimit < settings.tokenMax
        ? [`${mind.model.name} holds ${mind.tokenLimit}, less than tokenMax`, "give the model a larger window"]
        : [
            `tokenMax is ${settings.tokenMax}`,
            `raise tokenMax to ${Math.max(fixed * 3, settings.tokenMax * 2)} or more`,
          ];
    throw new UsageError(`The prompt and task take about ${fixed} tokens, and ${limit}. Shorten them, or ${remedy}.`);
  }
}
