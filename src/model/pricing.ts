import type { Nanodollars } from "../base/money.js";
import { CACHE_WRITE_FACTOR, type LongContextTier } from "./catalogue.js";
import type { Price, RequestBounds, Usage } from "./types.js";

export interface Tariff {
  price: Price;
  longContext?: LongContextTier;
  /** When the provider writes to its cache at a premium. */
  cacheWrites?: "always" | "onRequest";
}

export const FREE: Price = { input: 0, output: 0 };

/** Nanodollars for each token. */
function ratesAt(tariff: Tariff, inputTokens: number): Record<"input" | "cached" | "write" | "output", number> {
  const { price, longContext, cacheWrites } = tariff;
  const tier = longContext && inputTokens > longContext.above ? longContext : { input: 1, output: 1 };
  const input = price.input * tier.input * 1000;
  return {
    input,
    cached: (price.cachedInput ?? price.input) * tier.input * 1000,
    write: cacheWrites ? input * CACHE_WRITE_FACTOR : input,
    output: price.output * tier.output * 1000,
  };
}

export function costOf(tariff: Tariff, usage: Usage): Nanodollars {
  const { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens } = usage;
  const rates = ratesAt(tariff, inputTokens);
  const plainTokens = Math.max(0, inputTokens - cachedInputTokens - cacheWriteTokens);
  const input = plainTokens * rates.input + cachedInputTokens * rates.cached + cacheWriteTokens * rates.write;
  return Math.round(input + outputTokens * rates.output);
}

export function worstCostOf(tariff: Tariff, { inputTokens, outputTokens, cached }: RequestBounds): Nanodollars {
  const rates = ratesAt(tariff, inputTokens);
  const mayWrite = cached || tariff.cacheWrites === "always";
  const dearest = Math.max(mayWrite ? rates.write : rates.input, rates.cached);
  return Math.ceil(inputTokens * dearest + outputTokens * rates.output);
}
