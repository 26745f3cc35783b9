import { NaisysError, UsageError } from "../base/errors.js";
import type { Nanodollars } from "../base/money.js";
import type { Variables } from "../base/variables.js";

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** Absent when the model's arguments were not a JSON object. */
  input?: Record<string, unknown>;
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  /** The provider's own form, as plain JSON, where it must be replayed unchanged (reasoning, signatures). */
  native?: { model: string; items: unknown[] };
}

/** Every call is followed by its `tool` message before anything else. `user` messages may follow one another. */
export type Message =
  { role: "user"; text: string } | AssistantMessage | { role: "tool"; callId: string; name: string; text: string };

export type ReasoningEffort = "low" | "medium" | "high";

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tool?: ToolSpec;
  /** The tool stays defined, since the history uses it, but may not be called. */
  toolChoice?: "none";
  /** Asks for JSON of this JSON Schema where the API can enforce it. The caller still validates the text. */
  jsonSchema?: Record<string, unknown>;
  /** Thinking included. */
  maxOutputTokens: number;
  reasoningEffort?: ReasoningEffort;
  /** Set when later requests will extend this one. It turns on prompt caching, whose writes cost extra. */
  cacheKey?: string;
  /** How many replies the job has had, over all its sessions. A script plays from there. */
  turn?: number;
  signal?: AbortSignal;
  onText?: (delta: string) => void;
}

export interface Usage {
  /** All of the prompt, cache reads and writes included. */
  inputTokens: number;
  cachedInputTokens: number;
  cacheWriteTokens: number;
  /** Reasoning included. */
  outputTokens: number;
}

export interface ModelReply {
  message: AssistantMessage;
  /** `length`: cut off by the output cap, so its calls may be incomplete. */
  stop: "end" | "length" | "refusal";
  /** Absent when the server reported none. */
  usage?: Usage;
}

/** Dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cachedInput?: number;
}

/** What `worstCost` may assume of a request. */
export interface RequestBounds {
  inputTokens: number;
  outputTokens: number;
  /** Whether the request has a `cacheKey`. */
  cached: boolean;
}

export interface Model {
  /** Such as `anthropic/claude-sonnet-5-6`: never an alias or `auto`. */
  readonly name: string;
  /** Tokens of input and output together, where known. */
  readonly window?: number;
  cost(usage: Usage): Nanodollars;
  /** No bill for a request within `bounds` is higher. Linear in `outputTokens`. */
  worstCost(bounds: RequestBounds): Nanodollars;
  /** One attempt, never retried. Throws `ModelError`, or the signal's reason. Only the spending gate calls it. */
  complete(request: ModelRequest): Promise<ModelReply>;
}

export interface ImageRequest {
  description: string;
  format: "png" | "jpeg" | "webp";
  signal?: AbortSignal;
}

export interface ImageModel {
  readonly name: string;
  cost(usage: Usage): Nanodollars;
  worstCost(request: ImageRequest): Nanodollars;
  /** One attempt, like `Model.complete`. */
  generate(request: ImageRequest): Promise<{ image: Buffer; usage?: Usage }>;
}

export type FailureKind =
  /** Worth another try: rate limits, overload, broken connections. */
  | "transient"
  /** A bad key or an empty account. */
  | "account"
  /** The request exceeds the model's window. */
  | "overflow"
  /** The server has no tool calling for this model. */
  | "noTools"
  /** Any other refusal of the request. */
  | "rejected";

/** The message names the cause and the remedy, such as the variable that holds a rejected key. */
export class ModelError extends NaisysError {
  constructor(
    message: string,
    readonly kind: FailureKind,
    /** `mayBeBilled` is false after an HTTP error or a refused connection, and true after a broken stream. */
    readonly details: { mayBeBilled: boolean; retryAfterMs?: number },
  ) {
    super(message);
  }
}

/** No price is known for a model, so no limit could hold. */
export class NoPriceError extends UsageError {}

export interface ModelSettings {
  /** Keys and endpoints, by the names in `.env.example`. */
  variables: Variables;
  /** `modelPrices`, by the name as written or as resolved. */
  prices?: Readonly<Record<string, Price>>;
  /** Input and output together: the context that a server such as Ollama is asked to allocate. */
  contextTokens?: number;
  /** Where the file of `script/FILE` is looked for. */
  directory?: string;
  /** Hears, for example, that an alias runs its successor. */
  onNotice?: (text: string) => void;
}
