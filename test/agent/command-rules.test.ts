import { execFileSync, spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ruleOn } from "../../src/agent/command-rules.js";

const BUILTINS = ["comment", "endsession", "completetask", "pause", "llmail", "llmynx"];
const rule = (command) => ruleOn(command, BUILTINS);

test.each([
  'completetask "run `rm -rf build`"',
  'completetask "it costs $5"',
  'llmail send a "s" "use `ls`"',
  "comment 'it's `ls` isn't it'",
  'comment "say "hi" and `ls`"',
  "llmail send a s <<E\nrun `ls`\nE",
  'cd x && completetask "run `ls`"',
  "exit",
  "talk hello",
  "  ",
])("%j is refused", (command) => expect(rule(command)).toHaveProperty("refusal"));

test.each([
  'completetask "$(cat result.txt) in $HOME"',
  "completetask \"$(cat <<'E'\nit's `a` for $5\nE\n)\"",
  "completetask \"$(cat <<'E'\n1) it's `a`\nE\n)\"",
  'echo "`date` $1"',
  'f() { true; comment "$1"; }',
  "cat > f <<'E'\ncomment \"`x`\"\nE",
  "comment a; rm x",
  "comment a > file",
  "comment a | sh",
  "comment a &",
  "comment *",
  "X=1 comment a",
  "llmynx open 'http://localhost/'",
  "llmail send a s <<E\n$HOME\nE",
  "llmail send a s <<'E'\nbody\nE\nrm x",
  "exit 1",
  "comment a\\\\ #'\nrm x\n'",
  "comment a \\\n#'\nrm x\n'",
  "comment a\r#; rm x",
  "comment a\u00a0#; rm x",
  "comment <<E\r\nE\r\nrm x",
  "comment <<- 'E'x\nEx\nrm x",
  "comment <<'E'\nE\0\nrm x\nE",
  "wait\n5",
])("%j runs as written, with approval", (command) => expect(rule(command)).toEqual({ run: command, harmless: false }));

test.each([
  "pause 5",
  "wait 10s",
  "kill",
  "completetask <<E\nplain words\nE",
  "llmail send a \\\n  '見出し' 'two\nlines'",
  'completetask "a \\`b\\` \\$5"',
  "completetask 'a `b` $5; c'",
  'llmail send a "s" "it\'s"',
  "llmail send a s <<'E'\n`x` $(y)\nE\n",
])("%j needs no approval", (command) => expect(rule(command)).toEqual({ run: command, harmless: true }));

const SOUP = [
  "'",
  '"',
  "\\",
  "`",
  "$",
  "(",
  ")",
  " ",
  "\n",
  ";",
  "#",
  "<<E",
  "<<'E'",
  "\nE\n",
  "E",
  "a",
  "$1",
  "&",
  "boom",
  "\t",
  "\r",
  " #",
  "\\\\",
  "\nboom\n",
];
const soup = fc.array(fc.constantFrom(...SOUP), { maxLength: 10 }).map((pieces) => pieces.join(""));

test("a double-quoted note reaches the command as it was written", () => {
  fc.assert(
    fc.property(soup, (note) => {
      const { run } = rule(`comment "${note.replace(/["\\]/g, "\\$&")}"`);
      expect(
        execFileSync("bash", ["--norc", "-c", `comment() { printf %s "$1"; }; ${run}`], { encoding: "utf8" }),
      ).toBe(note);
    }),
    { numRuns: 60 },
  );
});

test("what needs no approval makes bash run nothing but the built-in", () => {
  const harmless = soup.map((rest) => rule(`pause ${rest}`)).filter((ruling) => ruling.harmless);
  fc.assert(
    fc.property(harmless, ({ run }) => {
      const prelude = "exec 3>&1; PATH=/nowhere; pause() { :; }; command_not_found_handle() { echo RAN >&3; }";
      expect(spawnSync("/bin/bash", ["--norc", "-c", `${prelude}\n${run}`], { encoding: "utf8" }).stdout).toBe("");
    }),
    { numRuns: 400 },
  );
});
