import fc from "fast-check";
import { expect, test } from "vitest";
import { eventParser } from "../../src/shell/events.js";
import { lineToType, parseKeys } from "../../src/shell/keys.js";
import { endsInPrompt, seemsToAsk } from "../../src/shell/waiting.js";

test("events do not depend on chunks, and one that is cut short is dropped", () => {
  const field = fc.string();
  const cuts = fc.array(fc.nat(200));
  const holds = (cwd, exports, functions, places) => {
    const ended = `\0#nonce#\0ended\x001\x002\0${cwd}\0${exports}\0${functions}\0`;
    const bytes = Buffer.from(`noise\0#nonce#\0ended\x009\0cut${ended}\0#nonce#\0died\x003\0`);
    const events = [];
    const parse = eventParser("#nonce#", (event) => events.push(event));
    [0, ...places.toSorted((a, b) => a - b)].forEach((place, i, all) => parse(bytes.subarray(place, all[i + 1])));
    expect(events).toEqual([
      { type: "ended", id: 1, status: 2, snapshot: { cwd, exports, functions } },
      { type: "died", status: 3 },
    ]);
  };
  fc.assert(fc.property(field, field, field, cuts, holds));
});

test.each([
  ["C-c ^d c-[ C-Space C-? M-x M-C-a", "\x03\x04\x1b\0\x7f\x1bx\x1b\x01"],
  ["Escape :wq Enter", "\x1b:wq\r"],
  ["Tab BTab S-Tab BSpace Space", "\t\x1b[Z\x1b[Z\x7f "],
  ["Up C-Left S-F1 F1 F5 PageDown DC", "\x1b[A\x1b[1;5D\x1b[1;2P\x1bOP\x1b[15~\x1b[6~\x1b[3~"],
  ["d d hello  world Enter", "ddhello  world\r"],
  ["'Enter' \" a b\" it's", "Enter a bit's"],
  ["constructor C-section ^", "constructor C-section^"],
])("keys %s", (text, bytes) => {
  expect(parseKeys(text, false).reduce((all, stroke) => all + stroke.bytes, "")).toBe(bytes);
});

test.each([
  ["if a:\n  b\n", true, "\x1b[200~if a:\r  b\x1b[201~\r"],
  ["if a:\n  b\n", false, "if a:\r  b\r"],
  ["define a\r\n  p 1\r\nend", true, "define a\r  p 1\rend\r"],
])("%j, where pasting is %s, is typed as %j", (text, mayPaste, bytes) => {
  expect(lineToType(text, mayPaste).reduce((all, stroke) => all + stroke.bytes, "")).toBe(bytes);
});

test("arrows follow the mode that the program asked for", () => {
  expect(parseKeys("Up", true)).toEqual([{ bytes: "\x1bOA", literal: false }]);
});

test.each(["a@b:~$ ", "\x1b[1G> \x1b[3G", "db=# ", ">>> ", "... ", "(Pdb) ", "Password:", "Go on? [Y/n] ", "host% "])(
  "%j is a prompt",
  (tail) => expect(endsInPrompt(`earlier\r\n${tail}`)).toBe(true),
);

test.each(["Working...", "Name:\n", "[====>", "#####", " 50% ", "[ 50%] ", ""])("%j is no prompt", (tail) =>
  expect(endsInPrompt(tail)).toBe(false),
);

test("without the kernel's word, a prompt needs changed modes or an outright question", () => {
  const plain = { echo: true, canonical: true };
  expect(seemsToAsk("Unpacking: ", plain)).toBe(false);
  expect(seemsToAsk("Continue? [Y/n] ", plain)).toBe(true);
  expect(seemsToAsk("[sudo] password for a: ", { ...plain, echo: false })).toBe(true);
  expect(seemsToAsk("Working...", { echo: false, canonical: false })).toBe(false);
});
