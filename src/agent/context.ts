import { oneLine } from "../base/text.js";
import { estimateTokens, worstTokens } from "../base/tokens.js";
import type { Message, ToolCall } from "../model/types.js";
import type { ContextFields, Effect, JournalEvent, PublicEvent } from "./events.js";
import type { KnownInput } from "./input-bound.js";

const MESSAGE_FRAME_TOKENS = 8;
const TOOL_TOKENS = 80;
/** How far the estimate of text that no provider has counted yet may be off. */
const ESTIMATE_MARGIN = 1.25;
/** What a provider may add to a request for its own instructions, which says nothing about its tokenizer. */
const PROVIDER_FRAME_TOKENS = 500;
/** A token for each byte. A count beyond that holds a gateway's own prompt, and is no sign of the tokenizer. */
const DEARNESS_MAX = 4.5;

type Recorded<Type> = Extract<PublicEvent, { type: Type }> & { context?: ContextFields };

/** Not every tokenizer makes padding and rules cheap. */
export const estimateInContext = (text: string): number => Math.max(estimateTokens(text), Math.ceil(text.length / 4));

/** One session as the model sees it. Only journal events change it, so a resumed one equals the one that was lost. */
export class Context {
  /** 0 before the first session. */
  number = 0;
  model = "";
  system = "";
  handOver = "";
  messages: Message[] = [];
  /** Results, mail and talk that no request has carried yet. */
  unseen: string[] = [];
  /** In this session, and in the whole job. */
  replies = 0;
  turn = 0;
  initialCommandsRun = 0;
  /** The calls of the last reply that have no output yet. */
  unanswered: ToolCall[] = [];
  /** The command that has begun and has no output yet. */
  begun?: Recorded<"command">;
  /** The command that the model was last told is still running. */
  program?: string;
  /** Asked for by a built-in command, and not yet carried out. */
  effect?: Effect;

  private counted?: KnownInput & { model: string };
  private estimatedAll = 0;
  private estimatedUncounted = 0;
  /** The same text at its worst. The opening is sized by the estimate, so it counts by that here too. */
  private worstUncounted = 0;
  /** How much dearer this model's tokenizer has proved than the estimate. */
  private dearness = 1;

  get tokens(): number {
    return this.tokensWith("");
  }

  /** The count once `text` has joined: the provider's last count, and an estimate of what is new. */
  tokensWith(text: string): number {
    const uncounted = this.estimatedUncounted + estimateInContext(text);
    return (this.counted?.tokens ?? 0) + Math.ceil(uncounted * this.dearness);
  }

  /** How many more estimated tokens surely fit within `limit`. Negative when the context may be over it. */
  room(limit: number): number {
    const likely = this.estimatedUncounted * this.dearness * ESTIMATE_MARGIN;
    // Before the first reply, another session would only hold the same text again.
    const uncounted = this.replies > 0 ? Math.max(likely, this.worstUncounted) : likely;
    return this.capacity(limit - (this.counted?.tokens ?? 0) - uncounted);
  }

  /** How many estimated tokens surely fit in an empty context of `limit`. */
  capacity(limit: number): number {
    return Math.floor(limit / (this.dearness * ESTIMATE_MARGIN));
  }

  /** What this model counts as `tokens`, by the estimate that cuts text. */
  asEstimated(tokens: number): number {
    return Math.floor(tokens / this.dearness);
  }

  knownTo(model: string): KnownInput | undefined {
    return this.counted?.model === model ? this.counted : undefined;
  }

  apply(event: JournalEvent): void {
    if (event.type === "session") this.open(event);
    else if (event.type === "reply") this.addReply(event);
    else if (event.type === "command") this.begin(event);
    else if (event.type === "output") this.addOutput(event);
    else if (event.type === "message") {
      if (event.context?.programEnded) this.program = undefined;
      this.effect = event.context?.effect ?? this.effect;
      if (event.kind !== "notice") this.unseen.push(event.text);
      this.add({ role: "user", text: event.text });
    } else if (event.type === "finished") this.effect = undefined;
  }

  private open({ number, model, text, context }: Recorded<"session">): void {
    Object.assign(this, { number, model, system: context?.system ?? "", handOver: context?.handOver ?? "" });
    this.messages = [];
    this.unanswered = [];
    this.unseen = [];
    this.replies = this.initialCommandsRun = 0;
    this.begun = this.effect = this.counted = undefined;
    this.program = context?.program;
    this.turn = context?.turn ?? 0;
    this.estimatedAll = this.estimatedUncounted = estimateInContext(this.system) + TOOL_TOKENS;
    this.add({ role: "user", text });
    this.worstUncounted = this.estimatedUncounted * ESTIMATE_MARGIN;
  }

  private addReply({ model, text, usage, context }: Recorded<"reply">): void {
    // A count that shrinks has left out what the server had cached.
    if (usage && usage.inputTokens > (this.knownTo(model)?.tokens ?? 0)) {
      this.counted = { model, tokens: usage.inputTokens, messageCount: this.messages.length };
      const ratio = (usage.inputTokens - PROVIDER_FRAME_TOKENS) / this.estimatedAll;
      this.dearness = Math.min(Math.max(1, ratio), DEARNESS_MAX);
      this.estimatedUncounted = this.worstUncounted = 0;
    }
    const { calls = [], native } = context ?? {};
    const message: Message = { role: "assistant", text, calls, ...(native && { native }) };
    // Reasoning that is replayed takes room, though its text cannot be seen.
    this.add(message, native && usage?.outputTokens);
    this.unanswered = [...calls];
    this.unseen = [];
    this.replies++;
    this.turn++;
  }

  private begin(event: Recorded<"command">): void {
    this.begun = event;
    if (event.by === "runner") this.initialCommandsRun++;
  }

  private addOutput({ text, outcome, context = {} }: Recorded<"output">): void {
    const { answers, prompt, effect } = context;
    const result = [text, prompt].filter(Boolean).join("\n");
    if (answers) {
      const command = this.unanswered.shift()?.input?.command;
      if (!effect) this.unseen.push(`$ ${oneLine(String(command), 200)}\n${text}`);
      this.add({ role: "tool", callId: answers.id, name: answers.name, text: result });
    } else {
      this.add({ role: "user", text: `$ ${this.begun?.command}\n${result}` });
    }
    if (outcome) this.program = outcome.state === "exited" ? undefined : (this.program ?? this.begun?.command);
    this.effect = effect ?? this.effect;
    this.begun = undefined;
  }

  private add(message: Message, leastTokens = 0): void {
    const calls = message.role === "assistant" && message.calls.length > 0 ? JSON.stringify(message.calls) : "";
    const size = (count: typeof worstTokens): number =>
      MESSAGE_FRAME_TOKENS + Math.max(count(message.text + calls), leastTokens);
    const tokens = size(estimateInContext);
    this.messages.push(message);
    this.estimatedAll += tokens;
    this.estimatedUncounted += tokens;
    this.worstUncounted += size(worstTokens);
  }
}

/** Messages as one text, for a person or for a model that has not seen them. */
export function asTranscript(messages: readonly Message[]): string[] {
  return messages.map((message) => {
    if (message.role !== "assistant") return message.text;
    const commands = message.calls.map(({ input }) => `$ ${String(input?.command)}`);
    return [message.text && `# ${message.text}`, ...commands].filter(Boolean).join("\n");
  });
}
