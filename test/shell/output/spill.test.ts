import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../support/scene.js";
import { lines, recording, spillPath } from "./support.js";

const long = lines(5000, String);

test("the file is private, and holds plain text with the notices' line numbers", async () => {
  const { take, spillFolder } = recording();
  const file = spillPath(await take(lines(300_000, (i) => `\x1b[32m...\r${i}\x1b[K\r`)));
  expect(readFileSync(file, "utf8")).toBe(lines(300_000, String));
  expect([statSync(spillFolder).mode & 0o777, statSync(file).mode & 0o777]).toEqual([0o700, 0o600]);
});

test("a file over its cap keeps the start and the end", async () => {
  const { recorder, take } = recording();
  const block = Buffer.from(lines(10_000, (i) => `${i} ${"x".repeat(95)}`));
  for (let i = 0; i < 40; i++) recorder.write(block);
  const text = await take("the end\n");
  expect(text).toMatch(/the first 3\d MB and the end are in \//);
  const saved = readFileSync(spillPath(text), "latin1");
  expect(saved.length).toBeLessThan(33_100_000);
  expect(saved.slice(-2_000_000)).toMatch(/x\n\[\d+ bytes not saved\]\n\d+ x/);
  expect(saved.slice(-10)).toBe("x\nthe end\n");
});

test("recorders that share a folder keep its newest files", async () => {
  const first = recording();
  const second = recording({ spillFolder: first.spillFolder });
  const names = [];
  for (let i = 0; i < 25; i++) names.push(basename(spillPath(await (i % 2 ? first : second).take(long))));
  expect(readdirSync(first.spillFolder).sort()).toEqual(names.slice(-20).sort());
});

test("no file stays that nobody was told of", async () => {
  const { recorder, take, spillFolder } = recording();
  expect(await take("y\n".repeat(2_000_000))).toBe("y\n[the same line 1999999 more times]");
  recorder.write(Buffer.from(long.repeat(100)));
  recorder.close();
  expect(readdirSync(spillFolder)).toEqual([]);
});

test("output is still shown when it cannot be saved", async () => {
  const file = join(scratchFolder(), "file");
  writeFileSync(file, "");
  const text = await recording({ spillFolder: join(file, "spill") }).take(long);
  expect(text).toMatch(/\n5000\n.*could not be saved \(ENOTDIR\)\]$/);
});
