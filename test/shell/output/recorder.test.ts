import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { renderOutput } from "../../../src/shell/output/render.js";
import { lines, masker, recording, SECRET, shown, spillPath } from "./support.js";

const wide = "w".repeat(200);

test.each([
  ["colours", "\x1b[1;31mred\x1b[0m \x1b[38:2::1:2:3mrgb\x1b(B\x1b[m\n", "red rgb"],
  ["titles and links", "\x1b]0;title\x07\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\\n", "link"],
  ["an image", `a\x1bPq${"#0~".repeat(9000)}\x1b\\b`, "ab"],
  ["a title that never ends", "\x1b]0;oops\nnext\n", "\nnext"],
  ["CRLF, also doubled", "a\r\nb\r\r\nc\r\n", "a\nb\nc"],
  ["tabs, spaces and blank lines", "\ta\tb  \n\n  c ", "\ta\tb  \n\n  c "],
  ["a progress bar", "\r  1%\r 50%\r100%\n", "100%"],
  ["a bar wider than the terminal", `\r${wide} 1\r${wide} 2\n`, `${wide} 2`],
  ["a bar erased with spaces", "working...\r          \rdone\n", "done"],
  ["a bar erased with a code", "working...\r\x1b[Kdone\n", "done"],
  ["a shorter frame", "abcdef\rXY\n", "XYcdef"],
  ["wide characters over narrow", "abcdef\r下载中\n", "下载中"],
  ["half of an emoji overwritten", "🦜🦜\ra\n", "a 🦜"],
  ["a spinner", "wait |\b/\b-\bok\n", "wait ok"],
  ["a manual's overstrike", "N\bNA\bA _\bx\n", "NA x"],
  ["redrawn lines", "a0\nb0\n\x1b[2A\x1b[2Ka1\n\x1b[2Kb1\n", "a1\nb1"],
  ["one line of several redrawn", "a0\nb0\nc0\n\x1b[2A\r\x1b[2Kb1\r\x1b[2Bend\n", "a0\nb1\nc0\nend"],
  ["a redrawn line of three rows", `keep\n${wide}\n${"\x1b[2K\x1b[1A".repeat(3)}\x1b[2K\x1b[Gnew\n`, "keep\nnew"],
  ["a line editor at the right edge", `${"a".repeat(80)} \rbc\r\n`, `${"a".repeat(80)}bc`],
  ["a line editor's insert and delete", "acd\b\b\x1b[@b\x1b[P\n", "abd"],
  ["a saved cursor", "n: \x1b7one\x1b8\x1b[Ktwo\n", "n: two"],
  ["apt's status line", "\n\x1b7\x1b[0;23r\x1b8\x1b[1Aa\n\x1b7\x1b[24;0fProgress: 10%\x1b8b\n", "a\nb"],
  ["clear", "before\n\x1b[H\x1b[2J\x1b[3Jafter\n", "before\nafter"],
  ["clear, as the console does it", "a\n\x1b[H\x1b[Jb\n\x1b[H\x1b[Jc\n", "a\nb\nc"],
  ["reset", "before\x1bcafter\n", "before\nafter"],
  ["going home over earlier output", "keep\n\x1b[Hone\n\x1b[Htwo\n", "keep\ntwo"],
  ["a screen that was left", "a\n\x1b[?1049hgone\x1b[?1049lb\n", "a\nb"],
  ["a NUL-separated listing", "./a\0./b\0./c\0./d\0./e\0./f\0./g\0", "./a^@./b^@./c^@./d^@./e^@./f^@./g^@"],
  ["a bell", "a\x07b", "ab"],
  ["a few identical lines", "}\n}\n}\n}\n", "}\n}\n}\n}"],
  ["many identical lines", `${"retrying\n".repeat(900)}up\n`, "retrying\n[the same line 899 more times]\nup"],
])("%s", async (_, output, expected) => {
  expect(await shown(output)).toBe(expected);
});

test("output within the budget is whole, and touches no file", async () => {
  const { take, spillFolder } = recording();
  const output = lines(150, (i) => `export const route${i} = (req) => render('page${i}', req.params);`);
  expect(await take(output)).toBe(output.trimEnd());
  expect(existsSync(spillFolder)).toBe(false);
});

test("a large budget shows a large output whole", async () => {
  const output = lines(40_000, String);
  expect(await shown(output, 200_000)).toBe(output.trimEnd());
});

describe("binary data", () => {
  const noise = Buffer.concat(Array.from({ length: 999 }, (_, i) => createHash("sha256").update(`${i}`).digest()));

  test.each([
    ["an executable", readFileSync("/bin/sh").subarray(0, 20_000)],
    ["an archive", gzipSync(noise)],
    ["zeros", Buffer.alloc(100_000)],
  ])("%s becomes a notice between the text around it", async (_, data) => {
    const { take, answers } = recording();
    const text = await take(Buffer.concat([Buffer.from("before\n"), data, Buffer.from("\x00\nafter\n")]));
    expect(text).toMatch(/^before\n.{0,40}\[binary data, about \d+ kB\]\nafter$/);
    expect(answers).toEqual([]);
  });

  test("Latin-1 is text", async () => {
    expect(await shown(Buffer.from("Größe: äöü ÄÖÜ, déjà été\n", "latin1"))).toMatch(/^Gr�+e: .*, d�j� �t�$/);
  });
});

describe("across takes", () => {
  test("each gives only what is new", async () => {
    const { peek, take } = recording();
    expect(await peek("one\nName: ")).toBe("one\nName: ");
    expect(await peek("")).toBe("");
    expect(await peek("bob\nPassword: ")).toBe("bob\nPassword: ");
    expect(await take("\nwelcome\n")).toBe("welcome");
    expect(await take("one\n")).toBe("one");
  });

  test("a redrawn line comes again whole", async () => {
    const { peek } = recording();
    expect(await peek("start\ncount 1")).toBe("start\ncount 1");
    expect(await peek("\rcount 15")).toBe("count 15");
    expect(await peek("\nb 0\n")).toBe("b 0");
    expect(await peek("\x1b[2A\x1b[6C20\n\n")).toBe("count 20\nb 0");
  });

  test("what was shown does not come again when it scrolls away", async () => {
    const { peek, take } = recording();
    await peek(lines(100, (i) => `old ${i}`));
    expect(await take(lines(9000, (i) => `new ${i}`))).toMatch(/^new 1\n/);
  });

  test("a character or a colour may be split", async () => {
    const { peek, take } = recording();
    expect(await peek(Buffer.from([97, 0xe2, 0x82]))).toBe("a");
    expect(await peek(Buffer.from([0xac, 27, 91, 51]))).toBe("€");
    expect(await take("1mb")).toBe("b");
  });

  test("the end of a command resets the terminal", async () => {
    const { take, recorder } = recording();
    await take("\x1b[?1h\x1b[?1049h\x1b]0;unfinished");
    expect([recorder.fullScreen, recorder.applicationKeys]).toEqual([false, false]);
    expect(await take("next\n")).toBe("next");
  });
});

describe("secrets", () => {
  test("are masked when colours split them, in the result and in the file", async () => {
    const text = await shown(lines(5000, (i) => `${i} ${SECRET.slice(0, 9)}\x1b[31m${SECRET.slice(9)}\x1b[m`));
    expect(text).toMatch(/^1 \[secret\]\n/);
    expect(readFileSync(spillPath(text), "utf8")).toBe(lines(5000, (i) => `${i} [secret]`));
  });

  test("are masked all along a huge line", async () => {
    const text = await shown(`${SECRET} a`.repeat(50_000));
    expect(readFileSync(spillPath(text), "utf8")).toBe(`${"[secret] a".repeat(50_000)}\n`);
  });

  test.each([3, 12, SECRET.length - 1])("are masked when a take comes after %i characters", async (cut) => {
    const { peek, take } = recording();
    expect(await peek(`key=${SECRET.slice(0, cut)}`)).toMatch(/^key=(sk-)?$/);
    expect(await take(`${SECRET.slice(cut)}\n`)).toMatch(/^(key=)?\[secret\]$/);
  });
});

test("queries are answered as they are written", () => {
  const { recorder, answers } = recording();
  recorder.write(Buffer.from("a\nbcd\x1b[6n\x1b]11;?\x1b\\\x1b[c\x1b7\x1b[999;999H\x1b[6n\x1b8"));
  expect(answers).toEqual(["\x1b[2;4R", "\x1b]11;rgb:0000/0000/0000\x1b\\", "\x1b[?1;2c", "\x1b[24;80R"]);
});

test("renderOutput shapes a finished string, and names no file", async () => {
  const text = await renderOutput(`${lines(5000, String)}\x1b[1m${SECRET}\r\n`, { masker, tokenMax: 500 });
  expect(text).toMatch(/^1\n[^/]*\n5000\n\[secret\]\n\[\d+ of 5001 lines left out\]$/);
});
