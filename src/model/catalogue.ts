import type { Price } from "./types.js";

/** The day on which these prices were read. */
export const PRICES_DATE = "2027-01-02";

/** A request with more than `above` input tokens is billed at these multiples throughout. */
export interface LongContextTier {
  above: number;
  input: number;
  output: number;
}

export interface KnownModel {
  price: Price;
  window: number;
  longContext?: LongContextTier;
}

export const OPENAI_LONG_CONTEXT: LongContextTier = { above: 272_000, input: 2, output: 1.5 };
/** Writing to a prompt cache costs this multiple of the input price. */
export const CACHE_WRITE_FACTOR = 1.25;

const window = 1_000_000;

export const MODELS: ReadonlyMap<string, KnownModel> = new Map<string, KnownModel>([
  ["openai/gpt-6.3-astra", { window, price: { input: 8, cachedInput: 0.4, output: 40 } }],
  ["openai/gpt-6.2-sol", { window, price: { input: 2, cachedInput: 0.1, output: 10 } }],
  ["openai/gpt-6.1-terra", { window, price: { input: 1, cachedInput: 0.05, output: 5 } }],
  ["openai/gpt-6-luna", { window, price: { input: 0.1, cachedInput: 0.01, output: 0.5 } }],
  ["anthropic/claude-fable-5-2", { window, price: { input: 8, output: 40 } }],
  ["anthropic/claude-opus-5-6", { window, price: { input: 4, cachedInput: 0.2, output: 20 } }],
  ["anthropic/claude-sonnet-5-6", { window, price: { input: 2, cachedInput: 0.1, output: 10 } }],
  [
    "anthropic/claude-haiku-5-5",
    {
      window,
      price: { input: 0.1, cachedInput: 0.01, output: 0.5 },
      longContext: { above: 100_000, input: 5, output: 5 },
    },
  ],
  ["google/gemini-4-argon", { window, price: { input: 4, cachedInput: 0.2, output: 20 } }],
  ["google/gemini-4-neon", { window, price: { input: 3, cachedInput: 0.15, output: 15 } }],
  ["google/gemini-4-hydrogen", { window, price: { input: 1.5, cachedInput: 0.075, output: 7.5 } }],
]);

/** What `auto` runs, in order of preference. */
export const AUTO_MODELS = [
  ["openai", "openai/gpt-6.2-sol"],
  ["anthropic", "anthropic/claude-sonnet-5-6"],
  ["google", "google/gemini-4-neon"],
  ["local", "local"],
] as const;

/** NAISYS 1.6's names for models since retired, with their successors. */
export const ALIASES: ReadonlyMap<string, string> = new Map([
  ["gpt4turbo", "openai/gpt-6.2-sol"],
  ["gpt4o", "openai/gpt-6.2-sol"],
  ["gpt3turbo", "openai/gpt-6-luna"],
  ["claude3opus", "anthropic/claude-opus-5-6"],
  ["claude3sonnet", "anthropic/claude-sonnet-5-6"],
  ["claude3haiku", "anthropic/claude-haiku-5-5"],
  ["gemini-pro", "google/gemini-4-neon"],
  ["gemini1.5", "google/gemini-4-neon"],
  ["gemini1.0", "google/gemini-4-hydrogen"],
]);

export const IMAGE_MODELS: ReadonlyMap<string, Price> = new Map([
  ["openai/gpt-image-2.6-flare", { input: 5, output: 30 }],
  ["openai/gpt-image-2.6-sunburst", { input: 5, output: 30 }],
]);

export type ImageQuality = "low" | "medium" | "high";

export const IMAGE_ALIASES: ReadonlyMap<string, { model: string; quality: ImageQuality }> = new Map([
  ["dalle2-256", { model: "openai/gpt-image-2.6-flare", quality: "low" }],
  ["dalle2-512", { model: "openai/gpt-image-2.6-flare", quality: "low" }],
  ["dalle2-1024", { model: "openai/gpt-image-2.6-flare", quality: "low" }],
  ["dalle3-1024", { model: "openai/gpt-image-2.6-flare", quality: "medium" }],
  ["dalle3-1024-hd", { model: "openai/gpt-image-2.6-sunburst", quality: "high" }],
]);

/** The output tokens reserved for one 1024×1024 image. The API takes no cap, so these are generous estimates. */
export const IMAGE_TOKEN_BOUNDS: Readonly<Record<ImageQuality, number>> = { low: 1000, medium: 4000, high: 14_000 };
