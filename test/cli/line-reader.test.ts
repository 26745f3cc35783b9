import { PassThrough } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { LineReader } from "../../src/cli/console/line-reader.js";

function atTerminal() {
  const input = Object.assign(new PassThrough(), { isTTY: true, setRawMode() {} });
  const reader = new LineReader(input, Object.assign(new PassThrough().resume(), { isTTY: true, columns: 20 }));
  onTestFinished(() => reader.close());
  const ask = (more = {}) => reader.ask({ prompt: () => "# ", standing: true, ...more });
  return { input, ask };
}

test("keys typed ahead go to one question after another, and only the standing one has a history", async () => {
  const { input, ask } = atTerminal();
  const first = ask();
  await new Promise(setImmediate);
  input.write("dropped\x03ac\x1b[Db\ry\r\x1b[A!\r\x04");
  expect([await first, await ask(), await ask({ standing: false }), await ask(), await ask()]).toEqual([
    { event: "interrupt" },
    { line: "abc" },
    { line: "y" },
    { line: "abc!" },
    { event: "end" },
  ]);
});

test("a line left half typed is no reply", async () => {
  const { input, ask } = atTerminal();
  input.end("rm -r /tmp");
  expect(await ask()).toEqual({ event: "end" });
});

test("all other questions go before the standing one", async () => {
  const { input, ask } = atTerminal();
  const standing = ask();
  await new Promise(setImmediate);
  const others = [1, 2].map(() => ask({ standing: false }));
  input.write("one\rtwo\rthree\r");
  expect((await Promise.all([...others, standing])).map(({ line }) => line)).toEqual(["one", "two", "three"]);
});
