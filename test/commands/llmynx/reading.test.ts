import fc from "fast-check";
import { expect, test } from "vitest";
import { estimateTokens } from "../../../src/base/tokens.js";
import { LinkBook } from "../../../src/commands/llmynx/link-book.js";
import { Reading } from "../../../src/commands/llmynx/reading.js";

test("the parts of any text add up to it, each within the budget", () => {
  const texts = fc.array(fc.constantFrom("word", " ", "\n", "😀", "日本", "9"), { maxLength: 300, size: "max" });
  fc.assert(
    fc.property(texts, fc.integer({ min: 2, max: 60 }), (pieces, budget) => {
      const reading = new Reading(pieces.join(""));
      let read = "";
      for (let part; (part = reading.next(budget)) !== "(End of page.)"; ) {
        const text = part.replace(/\n\(Lines .*\)$/, "");
        expect(text.isWellFormed() && estimateTokens(text) <= budget + 1).toBe(true);
        read += text;
      }
      expect(read.replace(/\s/g, "")).toBe(pieces.join("").replace(/\s/g, ""));
    }),
  );
});

test("find takes words literally, and names the heading but not a comment in code", () => {
  const reading = new Reading("## Use\n```\n# comment\nCall f(x) now\n```\ncall later");
  expect(reading.find(["F(X)", "call"], 100)).toBe("## Use\n4: Call f(x) now\n(llmynx more <line> reads on)");
  expect(() => reading.find(["absent"], 100)).toThrow(/No line/);
});

test("find and more reach into one enormous line", () => {
  const reading = new Reading(`${"hay ".repeat(50_000)}needle${" hay".repeat(50_000)}`);
  const [, line] = /^(\d+): .*needle/.exec(reading.find(["needle"], 500));
  reading.goToLine(Number(line));
  expect(reading.next(1000)).toContain("needle");
});

test("the link book stays small, and never reuses a number", async () => {
  let saved;
  const agent = { recall: () => saved, remember: async (_, value) => void (saved = structuredClone(value)) };
  const book = new LinkBook(agent);
  const page = (name) => Array.from({ length: 60_000 }, (_, index) => `http://site.test/${name}/${index}`);
  await book.save(
    book
      .numberAll(page("a"))
      .map((number) => `[${number}]`)
      .join(" "),
  );
  expect(JSON.stringify(saved).length).toBeLessThan(20_000);
  expect(new LinkBook(agent).numberAll(["http://site.test/new"])).toEqual([60_001]);
  book.numberAll(page("b"));
  expect(() => book.urlOf(1)).toThrow(/too old/);
  expect(book.urlOf(60_001)).toBe("http://site.test/b/0");
});
