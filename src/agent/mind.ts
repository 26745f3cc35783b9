import { randomUUID } from "node:crypto";
import { toDollars } from "../base/money.js";
import type { Masker } from "../base/secrets.js";
import type { AgentSettings } from "../config/types.js";
import { type Message, type Model, ModelError, type ModelReply, type ModelRequest } from "../model/types.js";
import type { JournalEvent } from "./events.js";
import type { Gate, Paid } from "./gate.js";
import type { Memo } from "./memo.js";
import { SHELL_TOOL } from "./system-prompt.js";
import { parseTextReply } from "./text-format.js";
import type { Transcript } from "./transcript.js";

/** With the gate's backoff, about a quarter of an hour: a model that has answered is worth waiting for. */
const OUTAGE_RETRIES = 20;
const SHARE_KEPT_AFTER_OVERFLOW = 0.8;
/** An overflow in a small context may be a passing state of a shared server, so it leaves this much to work in. */
const LEAST_LIMIT_AFTER_OVERFLOW = 3000;
const REGROWTH = 1.05;

export type ReplyEvent = Extract<JournalEvent, { type: "reply" }>;

export type Thought =
  | { reply: ReplyEvent; stop: ModelReply["stop"] }
  /** No reply, but the next try differs: another model, another format, or a smaller limit. */
  | { retry: true };

export interface MindOptions {
  settings: AgentSettings;
  primary: Model;
  fallback?: Model;
  gate: Gate;
  masker: Masker;
  transcript: Transcript;
  memo: Memo;
}

/** The model at the shell: which one it is just now, in which format it is asked, and how much it can hold. */
export class Mind {
  model: Model;
  /** The provider has refused this session's context as too long. */
  overflowed = false;
  private hasAnswered = false;
  /** Why the primary model was left in this session. */
  private primaryFailure?: ModelError;
  private provenLimit = Infinity;
  private readonly cacheKey = randomUUID();

  constructor(private readonly options: MindOptions) {
    this.model = options.primary;
  }

  get primary(): Model {
    return this.options.primary;
  }

  get format(): AgentSettings["commandFormat"] {
    const { memo, settings } = this.options;
    return memo.recall(`noTools ${this.model.name}`) ? "text" : settings.commandFormat;
  }

  /** The most tokens in one request. */
  get tokenLimit(): number {
    return Math.min(this.provenLimit, inputLimit(this.model, this.options.settings));
  }

  /** The fallback also takes over the dreams and verdicts of the model that it replaces. */
  inPlaceOf(model: Model): Model {
    return model === this.primary ? this.model : model;
  }

  /** A new session gives the first choice of model, and a window that may only have been shared, another chance. */
  renew(): void {
    if (this.options.transcript.context.replies > 0) {
      this.model = this.primary;
      this.primaryFailure = undefined;
      if (!this.overflowed) this.provenLimit = Math.ceil(this.provenLimit * REGROWTH);
    }
    this.overflowed = false;
  }

  /** The request that carries on the session, with `more` at its end. */
  request(signal: AbortSignal, more: Message[] = []): ModelRequest {
    const { settings, transcript } = this.options;
    const { context } = transcript;
    const messages = [...context.messages, ...more];
    const windowLeft = (this.model.window ?? Infinity) - this.tokenLimit + context.room(this.tokenLimit);
    return {
      system: context.system,
      messages,
      tool: this.format === "tool" ? SHELL_TOOL : undefined,
      maxOutputTokens: Math.min(settings.replyTokenMax, windowLeft),
      reasoningEffort: settings.reasoningEffort,
      cacheKey: this.cacheKey,
      turn: context.turn,
      signal,
    };
  }

  async think(signal: AbortSignal): Promise<Thought> {
    const { gate, transcript, masker, fallback } = this.options;
    const { model } = this;
    const canFallBack = fallback !== undefined && model !== fallback && !this.primaryFailure;
    let words = masker.stream();
    const say = (bytes: Buffer): void => {
      if (bytes.length > 0) transcript.announce({ type: "text", text: bytes.toString() });
    };
    let quiet = false;
    const onText = (delta: string): void => {
      // In text format the command is part of the text. It is shown when it runs, and may be a password.
      const fence = this.format === "text" ? delta.indexOf("`") : -1;
      if (!quiet) say(words.push(Buffer.from(fence < 0 ? delta : delta.slice(0, fence))));
      quiet ||= fence >= 0;
    };
    try {
      const reply = await gate.complete({
        model,
        purpose: "shell",
        request: { ...this.request(signal), onText },
        known: transcript.context.knownTo(model.name),
        retries: this.hasAnswered && !canFallBack ? OUTAGE_RETRIES : undefined,
        onAttempt: () => {
          words = masker.stream();
          quiet = transcript.context.program !== undefined;
          transcript.announce({ type: "thinking" });
        },
      });
      say(words.flush());
      this.hasAnswered = true;
      return { reply: this.toEvent(reply), stop: reply.stop };
    } catch (error) {
      if (error instanceof ModelError && (await this.adaptTo(error, canFallBack))) return { retry: true };
      throw error;
    }
  }

  private async adaptTo(error: ModelError, canFallBack: boolean): Promise<boolean> {
    const { transcript, memo, fallback } = this.options;
    const { context } = transcript;
    if (error.kind === "noTools" && this.format === "tool") {
      await memo.remember(`noTools ${this.model.name}`, true);
      transcript.notify(`${this.model.name} has no tool calling, so commandFormat is text.`);
    } else if (error.kind === "overflow" && (context.messages.length > 1 || context.handOver !== "")) {
      const least = context.replies > 0 ? LEAST_LIMIT_AFTER_OVERFLOW : 0;
      const smaller = Math.floor(Math.min(context.tokens, this.tokenLimit) * SHARE_KEPT_AFTER_OVERFLOW);
      this.provenLimit = Math.min(this.tokenLimit, Math.max(smaller, least));
      this.overflowed = true;
      transcript.notify(
        `${this.model.name} could not hold the context, so sessions now end at ${this.provenLimit} tokens.`,
      );
    } else if (fallback && canFallBack && error.kind !== "overflow") {
      this.model = fallback;
      this.primaryFailure = error;
      transcript.notify(`${error.message} ${fallback.name} takes over until the next session.`, "error");
    } else if (this.model !== this.primary && this.primaryFailure?.kind === "transient" && this.hasAnswered) {
      // A broken fallback must not end a run that would have outlasted the outage without one.
      this.model = this.primary;
      transcript.notify(`${error.message} Waiting for ${this.primary.name} again.`, "error");
    } else {
      return false;
    }
    return true;
  }

  private toEvent({ message, stop, usage, cost }: Paid<ModelReply>): ReplyEvent {
    const event = { type: "reply" as const, model: this.model.name, usage, costDollars: toDollars(cost) };
    // A reply that did not end by itself may hold half a command, so none of its calls is kept.
    if (stop !== "end") return { ...event, text: message.text };
    if (this.format === "tool") {
      return { ...event, text: message.text, context: { calls: message.calls, native: message.native } };
    }
    const { text, commands } = parseTextReply(message.text, this.options.transcript.context.program !== undefined);
    const calls = commands.map((command) => ({
      id: `call_${randomUUID().slice(0, 8)}`,
      name: "shell",
      input: { command },
    }));
    return { ...event, text, context: { calls } };
  }
}

/** `tokenMax`, or what the model's window leaves beside a reply. */
export function inputLimit(
  { window }: Model,
  { tokenMax, replyTokenMax }: Pick<AgentSettings, "tokenMax" | "replyTokenMax">,
): number {
  return window === undefined ? tokenMax : Math.min(tokenMax, window - Math.min(replyTokenMax, Math.floor(window / 4)));
}
