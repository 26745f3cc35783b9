import fc from "fast-check";
import { expect, test } from "vitest";
import { MODELS } from "../../src/model/catalogue.js";
import { resolveModel } from "../../src/model/resolve.js";
import { variablesFor } from "./support.js";

// No request is made here: a hosted model is not asked about itself.
const variables = variablesFor("https://models.invalid");

test.each([
  ["gpt4o", [100_000, 60_000, 30_000, 1000], 0.02 + 0.006 + 0.075 + 0.01],
  ["gpt4o", [272_000, 0, 0, 1000], 0.544 + 0.01],
  ["gpt4o", [300_000, 100_000, 0, 1000], 0.8 + 0.02 + 0.015],
  ["claude3opus", [100_000, 60_000, 30_000, 1000], 0.04 + 0.012 + 0.15 + 0.02],
  ["claude3haiku", [200_000, 0, 0, 1000], 0.1 + 0.0025],
  ["anthropic/claude-fable-5-2", [1000, 1000, 0, 0], 0.008],
  ["gemini-pro", [100_000, 60_000, 0, 1000], 0.12 + 0.009 + 0.015],
])("%s bills %j", async (name, [inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens], dollars) => {
  const model = await resolveModel(name, { variables });
  expect(model.cost({ inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens })).toBe(
    Math.round(dollars * 1e9),
  );
});

test("no bill within the bounds is above the worst case, and both are whole", async () => {
  const dollars = fc.double({ min: 0, max: 200, noNaN: true });
  const price = fc.record(
    { input: dollars, output: dollars, cachedInput: dollars },
    { requiredKeys: ["input", "output"] },
  );
  const tokens = fc.oneof(fc.nat(9), fc.nat(400_000), fc.constantFrom(100_000, 272_000));
  const counts = fc.array(tokens, { minLength: 6, maxLength: 6 });
  const names = fc.constantFrom("local", ...MODELS.keys());
  await fc.assert(
    fc.asyncProperty(names, fc.option(price), counts, fc.boolean(), async (name, own, sizes, cached) => {
      const prices = { local: { input: 1, output: 2 }, ...(own && { [name]: own }) };
      const model = await resolveModel(name, { variables, prices });
      const [plain, cachedInputTokens, written, outputTokens, spareInput, spareOutput] = sizes;
      // Anthropic writes its cache only when asked to.
      const cacheWriteTokens = cached || !name.startsWith("anthropic") ? written : 0;
      const inputTokens = plain + cachedInputTokens + cacheWriteTokens;
      const cost = model.cost({ inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens });
      const worst = model.worstCost({
        inputTokens: inputTokens + spareInput,
        outputTokens: outputTokens + spareOutput,
        cached,
      });
      expect([cost, worst].every(Number.isSafeInteger)).toBe(true);
      expect(worst).toBeGreaterThanOrEqual(cost);
    }),
    { numRuns: 2000 },
  );
});
