import { expect, onTestFinished, test, vi } from "vitest";
import { asPasted, Keys } from "../../src/cli/console/keys.js";
import { isUnfinished } from "../../src/cli/console/unfinished.js";

function keysOf(...chunks) {
  const keys = new Keys();
  for (const chunk of chunks) keys.add(chunk);
  const taken = [];
  while (!keys.isEmpty) taken.push(keys.take());
  return taken;
}

test("keys and pastes are the same wherever the input is cut", () => {
  const input = "é漢\x1b[1;5D\x1bOH\x1b[200~a\r\n\tb\x03\r\x1b[201~\x1bb\x7f\r";
  for (let first = 0; first <= input.length; first++) {
    for (let second = first; second <= input.length; second++) {
      const chunks = [input.slice(0, first), input.slice(first, second), input.slice(second)];
      if (chunks.includes("\x03")) continue;
      expect(keysOf(...chunks).map(asPasted)).toEqual([
        "é漢",
        "\x1b[1;5D",
        "\x1bOH",
        "a\n\tb\n",
        "\x1bb",
        "\x7f",
        "\r",
      ]);
    }
  }
});

test("Escape by itself swallows no key, and Ctrl-C ends a paste that has no end", () => {
  expect(keysOf("\x1b", "\r")).toEqual(["\r"]);
  expect(keysOf("\x1b[200~lost", "\x03", "a")).toEqual(["\x03", "a"]);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const keys = new Keys();
  keys.add("\x1b");
  vi.advanceTimersByTime(1000);
  keys.add("exit");
  expect(keys.take()).toBe("exit");
});

test.each([
  ["cat <<E\ntext", true],
  ["echo it's", true],
  ["for i in 1; do", true],
  ["true |", true],
  ["echo \\", true],
  ["echo \\\\", false],
  ["cat <<E\ntext\nE", false],
  ["echo )", false],
])("%j needs another line: %s", (command, unfinished) => {
  expect(isUnfinished(command)).toBe(unfinished);
});
