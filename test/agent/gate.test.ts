// The gate with real tariffs and growing conversations. test/store/ledger.test.ts runs it on the real stores.
import { setImmediate as breathe } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Gate, SpendLimitError } from "../../src/agent/gate.js";
import { costOf, worstCostOf } from "../../src/model/pricing.js";
import { ModelError } from "../../src/model/types.js";
import { MemoryLedger } from "../../src/store/memory-ledger.js";

const percent = fc.oneof(fc.constant(100), fc.nat(100));
const tariffs = fc.record({
  price: fc.record({
    input: fc.constantFrom(0.1, 2, 10),
    output: fc.constantFrom(0.5, 40),
    cachedInput: fc.constant(0.05),
  }),
  longContext: fc.constantFrom(undefined, { above: 2000, input: 5, output: 5 }),
  cacheWrites: fc.constantFrom(undefined, "always", "onRequest"),
});
const turns = fc.record({
  text: fc
    .tuple(fc.string({ unit: "grapheme", maxLength: 8 }), fc.nat(200))
    .map(([piece, count]) => piece.repeat(count)),
  outputPercent: percent,
  writtenPercent: percent,
  ticks: fc.nat(4),
  outcome: fc.constantFrom("billed", "billed", "billed", "no usage", "refused", "broken", "cancelled"),
});

test("agents that share a limit never pass it, though every byte is a token and every reply fills its cap", async () => {
  let limitsMet = 0;
  const holds = async (amount, tariff, agents) => {
    const ledger = new MemoryLedger();
    let bill = 0;
    const converse = async (steps) => {
      const gate = new Gate({ ledger, limit: () => ({ amount }) });
      const messages = [];
      let known;
      for (const { text, outputPercent, writtenPercent, ticks, outcome } of steps) {
        messages.push({ role: "user", text });
        const complete = async ({ maxOutputTokens }) => {
          for (let tick = 0; tick < ticks; tick++) await breathe();
          if (outcome === "refused") throw new ModelError("No.", "transient", { mayBeBilled: false });
          const inputTokens = messages.reduce((sum, message) => sum + Buffer.byteLength(message.text) + 8, 20);
          const cacheWriteTokens = Math.floor((inputTokens * writtenPercent) / 100);
          const outputTokens = Math.floor((maxOutputTokens * outputPercent) / 100);
          const usage = { inputTokens, cachedInputTokens: 0, cacheWriteTokens, outputTokens };
          bill += costOf(tariff, usage);
          if (outcome === "broken") throw new ModelError("Cut.", "transient", { mayBeBilled: true });
          if (outcome === "cancelled") throw AbortSignal.abort().reason;
          if (outcome === "no usage") return { stop: "end" };
          known = { tokens: inputTokens, messageCount: messages.length };
          return { stop: "end", usage };
        };
        const cost = (usage) => costOf(tariff, usage);
        const model = { name: "m", complete, cost, worstCost: (bounds) => worstCostOf(tariff, bounds) };
        const request = { system: "", messages, maxOutputTokens: 2000, cacheKey: "k" };
        await gate.complete({ model, purpose: "shell", request, known, retries: 0 }).catch((error) => {
          if (error instanceof SpendLimitError) limitsMet++;
          else if (!(error instanceof ModelError) && error.name !== "AbortError") throw error;
        });
      }
    };
    await Promise.all(agents.map(converse));
    expect(bill).toBeLessThanOrEqual(ledger.spent);
    expect(ledger.spent).toBeLessThanOrEqual(amount);
    expect(ledger.reserved).toBe(0);
  };
  const agents = fc.array(fc.array(turns, { minLength: 2, maxLength: 8 }), { minLength: 1, maxLength: 5 });
  await fc.assert(fc.asyncProperty(fc.noBias(fc.integer({ min: 1e6, max: 5e8 })), tariffs, agents, holds), {
    numRuns: 200,
  });
  expect(limitsMet).toBeGreaterThan(100);
});
