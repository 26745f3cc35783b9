import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { estimateTokens } from "../../../src/base/tokens.js";
import { needing } from "../../support/programs.js";
import { scratchFolder } from "../../support/scene.js";
import { lines, shown, spillPath, word } from "./support.js";

const withLine = (count, at, odd, line) => lines(count, (i) => (i === at ? odd : line(i)));
const time = (i) => new Date(i * 1234).toISOString();

test("lines of one shape fold, around the error in their middle", async () => {
  const text = await shown(withLine(1500, 700, "db.c:42: error: no type", (i) => `[${i}/1500] Compiling m${i}.c`));
  expect(text.split("\n")).toEqual([
    "[1/1500] Compiling m1.c",
    "[2/1500] Compiling m2.c",
    "[3/1500] Compiling m3.c",
    "[lines 4-698: similar]",
    "[699/1500] Compiling m699.c",
    "db.c:42: error: no type",
    "[lines 701-1497: similar]",
    "[1498/1500] Compiling m1498.c",
    "[1499/1500] Compiling m1499.c",
    "[1500/1500] Compiling m1500.c",
    `[1492 of 1500 lines left out; all of it is in ${spillPath(text)}]`,
  ]);
});

test.each([
  [
    "an event with no alarming word",
    `${time(9)} INFO leader is now node-b`,
    (i) => `${time(i)} INFO served ${word(i)}`,
  ],
  ["a JSON log's odd message", '{"n":1,"msg":"cache was rebuilt"}', (i) => `{"n":${i},"msg":"request served"}`],
  ["a rare status", '::1 "GET /a HTTP/1.1" 403 9', (i) => `::1 "GET /a HTTP/1.1" ${i % 9 ? 200 : 404} ${i}`],
  ["a count that is not zero", "host7: changed=2 failed=1", (i) => `host${i}: changed=2 failed=0`],
  ["a failure among tests of errors", "not ok 7 - saves", (i) => `ok ${i} - throws an error if ${word(i)} failed`],
  ["one error among many others", "a.c:1: error: out of registers", (i) => `${word(i)}.c:1: error: expected ‘;’`],
  ["an error among warnings", "ld: cannot find -lz", (i) => `a.c:${i}: warning: unused ‘${word(i)}’\n  ${i} | int x;`],
  ["a break in a cycle", "checksum differs", (i) => `fetch ${word(i)}\n  verify ${i}\n  unpack ${i}\nstored`],
  ["a message among headings", "falling back to sqlite", (i) => (i % 30 ? `  ✓ ${word(i)}` : word(i))],
  ["a rare value in a dict", "{'id': 9, 'state': 'held'}", (i) => `{'id': ${i}, 'state': 'sent'}`],
  ["a status after the path", "GET /a 500 3.1 ms - 20", (i) => `GET /${word(i)} 200 3.1 ms - ${i}`],
  ["one slow request", `${time(9)} served in 30412ms`, (i) => `${time(i)} served in ${10 + (i % 80)}ms`],
  [
    "a number that leaves its one value",
    '{"level":50,"n":17,"msg":"done"}',
    (i) => `{"level":30,"n":${i},"msg":"done"}`,
  ],
  ["a loss that is no number", "step 17 loss=nan", (i) => `step ${i} loss=0.${i}`],
  ["a word where numbers belong", "step 17 loss inf lr 3", (i) => `step ${i} loss 0.${i} lr 3`],
  ["a word among paths", "deleting data/shop.db", (i) => `photos/${word(i)}.jpg`],
  ["another language", "Fehler: Datei fehlt", (i) => `Übersetze Datei ${i} von 3000`],
])("%s is shown, and the noise is not", async (_, odd, line) => {
  const text = await shown(withLine(3000, 1700, odd, line));
  expect(text).toContain(odd);
  expect(estimateTokens(text)).toBeLessThan(1600);
});

test.each([
  ["numbers", (i) => `step ${i}`],
  ["words", (i) => `copying ${word(i)}`],
])("an error is found amid a million lines that differ in their %s", async (_, line) => {
  const text = await shown(withLine(1_000_000, 654_321, "fatal: disk is full", line));
  expect(text).toContain(
    `-654319${text.includes("similar") ? ": similar" : " left out"}]\n${line(654_320)}\nfatal: disk`,
  );
  expect(text).toContain(`\n${line(1_000_000)}\n`);
});

test.each([
  '::1 "GET /a HTTP/1.1" 502 9',
  "worker crashed",
  "E: Broken packages",
  "make: *** [all] Interrupt",
  "main.o: undefined reference to `f'",
  "cannot open the index",
  "quota exceeded",
])("%j is found long after new shapes have ceased to be kept", async (fault) => {
  expect(await shown(withLine(60_000, 40_000, fault, (i) => `copying ${word(i)}`))).toContain(fault);
});

test.each([
  ["a counter", (i) => `[a-z]+\\ é ${i}`],
  ["one line", () => "y 1234"],
])("in a flood of %s, a line of the same length is found at its number", async (_, line) => {
  const odd = line(345_678).replace(/\d$/, "!");
  const text = await shown(withLine(600_000, 345_678, odd, line));
  expect(text).toMatch(/-345677: similar|same line 345676 more/);
  expect(text).toContain(`\n${odd}\n`);
});

const pair = (i, between) => `${word(i % 29)}${between}${word(i % 31)}`;

test.each([
  ["a table", 9000, "7,lost,3.50,held", (i) => `${i},${pair(i, ",")},3.50,sent`],
  [
    "indented JSON",
    9000,
    '{\n "id": 777777,\n "up": false\n},',
    (i) => `{\n "id": ${i},\n "name": "${pair(i, "")}",\n "up": true\n},`,
  ],
  [
    "a mechanical diff",
    900,
    "+++ b/auth.js\n@@ -9 +9 @@\n-deny();\n+allow();",
    (i) => `+++ b/m${i}.js\n@@ -1 +1 @@\n-// 2026\n+// 2027`,
  ],
  ["a long plan", 12_000, "# db.main must be replaced", (i) => `# ${pair(i, ".")} will be updated\n~ tags = ${i}`],
])("the one exception in %s is shown", async (_, count, odd, line) => {
  expect(await shown(withLine(count, (count * 2) / 3, odd, line))).toContain(odd);
});

test("a log of varied messages is still a log", async () => {
  const odd = `${time(9)} WARN disk is nearly full`;
  const text = await shown(withLine(2000, 1200, odd, (i) => `${time(i)} INFO ${pair(i, " ")} done`));
  expect(text).toContain(odd);
  expect(estimateTokens(text)).toBeLessThan(1600);
});

test("new combinations of common words are not odd lines", async () => {
  const text = await shown(
    lines(9000, (i) => `${time(i)} INFO ${i % 3 ? "request served" : `job ${pair(i, " ")} done`}`),
  );
  expect(text.match(/^\[lines/gm).length).toBeLessThan(4);
});

test("the line at which a log changes for good is shown", async () => {
  const text = await shown(lines(4000, (i) => `job ${i} ${i < 2200 ? "was stored" : "is queued"}`));
  expect(text).toContain("job 2200 is queued");
});

test("each of a few failures that read alike comes with its details", async () => {
  const failure = (i) => `thread 't${i}' panicked at src/lib.rs:${i}:9:\nvalues differ\n  left: ${i}\n right: 2`;
  const text = await shown(lines(3000, (i) => (i % 1000 === 500 ? failure(i) : `test ${word(i)} ... ok`)));
  for (const i of [500, 1500, 2500]) expect(text).toContain(failure(i));
});

test("every failed test is named while they are few, and counted when they are many", async () => {
  const run = (every) => shown(lines(3000, (i) => `${i % every === 7 ? "FAIL" : "PASS"} test/case${i}.js`));
  expect((await run(100)).match(/FAIL/g)).toHaveLength(30);
  const many = await run(10);
  expect(many).toContain(`, ${300 - many.match(/FAIL/g).length} of them errors;`);
});

test.each([
  ["source", readFileSync(new URL("../../../node_modules/commander/lib/help.js", import.meta.url), "utf8")],
  ["history", lines(300, (i) => `commit ${"a1".repeat(20)}\nAuthor: A\n\n    Fix error ${word(i)}\n`)],
  ["repetitive source", lines(900, (i) => `export const route${i} = (req) => render("page${i}");`)],
  ["prose", readFileSync(new URL("../../../node_modules/commander/Readme.md", import.meta.url), "utf8")],
])("%s keeps an unbroken start, and says where to go on", async (_, file) => {
  const text = await shown(file, 1000);
  const [notice, from] = /\[lines (\d+)-\d+ left out\]\n/.exec(text);
  const start = file.split("\n").slice(0, from - 1);
  expect(text.slice(0, text.indexOf(notice))).toBe(`${start.join("\n")}\n`);
  expect(estimateTokens(start.join("\n"))).toBeGreaterThan(600);
});

test("a huge line keeps its ends and its neighbours", async () => {
  const text = await shown(`before\nSTART${"🦜".repeat(750_000)}END\nafter\n`);
  const [, head, missing, tail] = /^before\nSTART(🦜+)\[… (\d+) bytes …\](🦜+)END\nafter\n\[long lines cut;/u.exec(
    text,
  );
  expect(Buffer.byteLength(head + tail) + Number(missing)).toBe(3_000_000);
});

test("a huge line keeps the error in its middle", async () => {
  const items = Array.from({ length: 3000 }, (_, id) => ({ id, error: id === 1700 ? "over quota" : null }));
  const line = JSON.stringify(items);
  const [text] = (await shown(line)).split("\n");
  expect(text).toContain('{"id":1700,"error":"over quota"}');
  expect(text.replace(/\[… (\d+) bytes …\]/g, (_, bytes) => " ".repeat(bytes))).toHaveLength(line.length);
});

function outputOf(command, files) {
  const cwd = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  return spawnSync("sh", ["-c", `${command} 2>&1`], { cwd, env: { PATH: process.env.PATH, LANG: "C.UTF-8" } }).stdout;
}

needing("gcc")("gcc's one error among its warnings comes with its source line", async () => {
  const source = withLine(300, 150, "widget_t broken;", (i) => `void f${i}(void) { int ${word(i)}; }`);
  const text = await shown(outputOf("gcc -Wall -fdiagnostics-color=always -c a.c", { "a.c": source }));
  expect(text).toMatch(/a\.c:150:1: error: unknown type name .*\n {2}150 \| widget_t broken;\n +\| \^/);
  expect(text).toContain("warning: unused variable");
  expect(estimateTokens(text)).toBeLessThan(1000);
});

needing("g++")("an error inside a C++ library comes with the user's own line", async () => {
  const source = `#include <algorithm>\n#include <iostream>\nstruct P {} p[2];
void show() { std::cout << p[0]; }\nvoid order() { std::sort(p, p + 2); }\n`;
  const text = await shown(outputOf("g++ -fsyntax-only a.cpp", { "a.cpp": source }), 3000);
  expect(text).toMatch(/a\.cpp:4:\d+: error: no match[^]*a\.cpp:5:\d+: +required from here/);
});

needing("python3")("a traceback amid a program's log is whole", async () => {
  const program = `import logging
logging.basicConfig(level=10)
def price(order): return {}["total"] if order == 900 else 1
for order in range(2000):
    try: logging.info("order %d costs %d", order, price(order))
    except KeyError: logging.exception("lost an order")
`;
  const text = await shown(outputOf("python3 a.py", { "a.py": program }));
  expect(text).toMatch(/lost an order\nTraceback .*\n( .*\n)+KeyError: 'total'\n/);
});
