import fc from "fast-check";
import { expect, test } from "vitest";
import { estimateTokens, takeTokens, takeWorstTokens, worstTokens } from "../../src/base/tokens.js";

const rows = (count, row) => Array.from({ length: count }, (_, i) => row(i + 1)).join("\n");

// The counts are o200k_base's.
test.each([
  ["code", rows(150, (i) => `export const route${i} = (req) => render('page${i}', req.params);`), 2550],
  ["numbers", rows(2000, String), 5000],
  ["a table's borders", rows(50, () => `│ a │ b │\n├${"─".repeat(60)}┤`), 749],
])("the estimate for %s is near a real tokenizer's count", (_, text, real) => {
  expect(estimateTokens(text) / real).toBeGreaterThan(0.95);
  expect(estimateTokens(text) / real).toBeLessThan(1.3);
});

test.each([
  ["takeTokens", takeTokens, estimateTokens],
  ["takeWorstTokens", takeWorstTokens, worstTokens],
])("%s gives a well-formed start that is within the budget", (_, take, count) => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.nat(20), (text, tokenMax) => {
      const start = take(text, tokenMax);
      expect(text.startsWith(start) && start.isWellFormed()).toBe(true);
      expect(count(start)).toBeLessThanOrEqual(tokenMax);
      expect(start === text).toBe(count(text) <= tokenMax);
    }),
  );
});
