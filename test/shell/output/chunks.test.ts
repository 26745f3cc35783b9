import fc from "fast-check";
import { expect, test } from "vitest";
import { estimateTokens } from "../../../src/base/tokens.js";
import { createRecorder } from "../../../src/shell/output/recorder.js";
import { lines, masker, SECRET, word } from "./support.js";

const TEXT = ["a", "word ", "  ", "\t", "€", "🦜", "下载", "x".repeat(19), "error: no\n", "\n", "\r\n", SECRET];
const CONTROLS = [
  "\r",
  "\b",
  "\x07",
  "\0",
  "\0\0\x01",
  "\x1b",
  "\x1b[",
  "\x1b]0;t",
  "\x1b\\",
  "\x1b7",
  "\x1b8",
  "\x1bc",
];
const CODES = "31m m A 3A B 2C D E F 5G H 2;3H 9;1H J 2J K 1K 2K L M @ P X 6n ?1h ?1l ?1049h ?1049l".split(" ");
const bytesOf = (texts) => fc.constantFrom(...texts).map((text) => Buffer.from(text));

const small = fc.oneof(
  { weight: 6, arbitrary: bytesOf(TEXT) },
  { weight: 2, arbitrary: bytesOf(CONTROLS) },
  { weight: 3, arbitrary: bytesOf(CODES.map((code) => `\x1b[${code}`)) },
  fc.uint8Array({ maxLength: 6 }).map((bytes) => Buffer.from(bytes)),
);
const bulk = bytesOf([
  lines(9000, String),
  lines(30_000, (i) => `copying ${word(i)} to the folder ${i}`),
  "same\r\n".repeat(9000),
  "🦜 long".repeat(9000),
  "\0".repeat(9000),
]);

/** The result of each take. Every part but the last is followed by a take while the command still runs. */
async function record(parts, sizes, tokenMax) {
  const recorder = createRecorder({ masker, columns: 20, rows: 6, answer() {} });
  const results = [];
  let turn = 0;
  for (const [index, part] of parts.entries()) {
    for (let start = 0; start < part.length; ) {
      const size = sizes[turn++ % sizes.length];
      recorder.write(part.subarray(start, start + size));
      start += size;
    }
    results.push(await recorder.take({ tokenMax, ended: index === parts.length - 1 }));
  }
  return results;
}

const holdsFor = (piece, pieceMax, sizeMax) =>
  fc.asyncProperty(
    fc.array(
      fc.array(piece, { maxLength: pieceMax, size: "max" }).map((pieces) => Buffer.concat(pieces)),
      { minLength: 1, maxLength: 3 },
    ),
    fc.array(fc.integer({ min: 1, max: sizeMax }), { minLength: 1 }),
    fc.constantFrom(100, 300, 4000),
    async (parts, sizes, tokenMax) => {
      const whole = await record(parts, [Infinity], tokenMax);
      expect(await record(parts, sizes, tokenMax)).toEqual(whole);
      for (const { text } of whole) {
        expect(text.isWellFormed()).toBe(true);
        expect(text).not.toMatch(/[\x00-\x08\x0b-\x1f\x7f-\x9f]|\n$/);
        expect(text).not.toContain(SECRET);
        expect(estimateTokens(text)).toBeLessThanOrEqual(tokenMax);
      }
    },
  );

test("the result is clean, within budget, and the same however the output is split", async () => {
  await fc.assert(holdsFor(small, 80, 7), { numRuns: 600 });
});

test("the same holds for bulk output", async () => {
  const piece = fc.oneof({ weight: 5, arbitrary: small }, bulk);
  await fc.assert(holdsFor(piece, 14, 9000), { numRuns: 25, endOnFailure: true });
});
