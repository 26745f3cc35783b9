import fc from "fast-check";
import { expect, test } from "vitest";
import { QUESTION_PATTERN } from "../../src/assistant/hooks/question.js";
import { withOutputs } from "../../src/assistant/terminal/outputs.js";
import { parseRecords, usersCommands } from "../../src/assistant/terminal/records.js";
import { Replay } from "../../src/assistant/terminal/replay.js";

const ASKED = { question: "why", cwd: "/" };
const record = (command, unsure = false) => ({ command, status: 0, folder: "/", unsure });
const outputs = (commands, screen) =>
  withOutputs(
    commands.map((command) => record(command)),
    screen,
    ASKED,
  ).map(({ output }) => output);

test("records come back as written, and one that is half written is left", () => {
  const text = fc.string({ unit: "grapheme" }).filter((value) => !value.includes("\0"));
  const records = fc.array(fc.record({ command: text, status: fc.nat(255), folder: text, unsure: fc.boolean() }));
  fc.assert(
    fc.property(records, (list) => {
      const written = list.map((one) => `${one.status}${one.unsure ? "?" : ""}\0${one.folder}\0${one.command}\0`);
      expect(parseRecords(`${written.join("")}1\0/\0half`)).toEqual(list);
    }),
  );
});

test("each command gets its own output and a private one's goes to none, whatever the prompt", () => {
  const prompts = [() => "$ ", (n) => `ann@box:~/d${n}$ `, (n) => `[12:0${n}] % `, (n) => `➜  d${n} `, () => "❯ "];
  const steps = fc.array(fc.constantFrom("make", "sl", "ls -l", " private"), { minLength: 1, maxLength: 9 });
  fc.assert(
    fc.property(fc.constantFrom(...prompts), steps, fc.boolean(), (prompt, typed, ignoresBoth) => {
      const printed = (command, n) => `out ${n}\nzsh: command not found: ${command.trim()}`;
      const screen = `${typed.map((command, n) => `${prompt(n)}${command}\n${printed(command, n)}\n`).join("")}${prompt(9)}naisys ask why\n\n`;
      let latest = "";
      const records = typed.map((command) => {
        const leftOut = command === " private" || command === latest;
        if (ignoresBoth && leftOut && latest) return record(latest, true);
        return record(command === " private" ? "" : (latest = command));
      });
      const expected = typed.flatMap((command, n) => (command === " private" ? [] : [[command, printed(command, n)]]));
      const found = usersCommands(withOutputs(records, screen, ASKED));
      expect(found.map(({ command, output }) => [command, output])).toEqual(expected);
    }),
  );
});

test("a prompt on the right, empty prompts and a command of several lines", () => {
  const screen = "> make        12:01\nbuilt\n>\n> cat <<E\nheredoc> a\nheredoc> E\na\n> naisys ask why";
  expect(outputs(["make", "cat <<E\na\nE"], screen)).toEqual(["built", "a"]);
});

test("a command that bash's history has joined into one line", () => {
  const screen = "$ curl h \\\n>   -v\n> GET /\n$ for a in 1; do\n> echo $a\n> done\n1\n$ naisys ask why";
  expect(outputs(["curl h   -v", "for a in 1; do echo $a; done"], screen)).toEqual(["> GET /", "1"]);
});

test("a last line with no line end is output", () => {
  const screen = 'box:~$ curl a\nhead\n{"a":1}box:~$ curl b\n{"b":2}box:~$ naisys ask why';
  expect(outputs(["curl a", "curl b"], screen)).toEqual(['head\n{"a":1}', '{"b":2}']);
});

test("a command on the line that asks is known, unless it is private or was an earlier line", () => {
  expect(withOutputs([], "$ make || naisys ask\nboom\n", ASKED)).toMatchObject([{ command: "make", output: "boom" }]);
  expect(withOutputs([], "$  cat diary | sort; naisys ask\nPRIVATE\n", ASKED)).toEqual([]);
  expect(outputs(["make; naisys ask"], "$ make; naisys ask\nboom\n$ a why")).toHaveLength(1);
});

test("the rest of a command that the line editor broke is not output", () => {
  const word = "x".repeat(70);
  expect(outputs([`echo ${word}yz`], `% echo ${word}\nyz\nyz\n% naisys ask why`)).toEqual(["yz"]);
});

test("output that has pushed its own command off the screen is still its output", () => {
  expect(outputs(["ls", "make"], "line 98\nerror 99\n$ naisys ask why")).toEqual([undefined, "line 98\nerror 99"]);
  expect(outputs(["make", ""], "private 99\n$ naisys ask why")).toEqual([undefined, undefined]);
});

test("a command whose line is not found does not get an earlier private one's output", () => {
  const screen = "$  cat diary\nPRIVATE\n$ for a in 1\n... do :; done\n$ naisys ask why";
  expect(outputs(["", "for a in 1; do :; done"], screen)).toEqual([undefined, undefined]);
});

test("where a private command's line cannot be found, the output before it is left out too", () => {
  expect(outputs(["make", ""], "$ make\nbuilt\nodd prompt:  cat diary\nPRIVATE\n$ naisys ask why")[0]).toBeUndefined();
});

test.each([
  ["how do I undo a commit", true],
  ["Why failed", true],
  ["is the disk full", true],
  ["anything wrong with this?", true],
  ["gti commit -m x", false],
  ["is -la", false],
  ["can notes.txt other", false],
  ["sl file?", false],
  ["how", false],
])("is %j a question: %s", (line, expected) => expect(new RegExp(QUESTION_PATTERN).test(line)).toBe(expected));

test("a replay keeps the end of any amount of output, and joins wrapped lines", async () => {
  const replay = new Replay();
  for (let count = 0; count < 50; count++) replay.write(Buffer.from("filler line\r\n".repeat(5000)));
  replay.write(Buffer.from("0123456789 abcdefgh ijklmnopqrstuvwxyz\r\n\x1b[?1049hEDITOR\x1b[?1049l10%\r\x1b[Kdone"));
  expect((await replay.text(20, 5)).trimEnd()).toMatch(/filler line\n0123456789 abcdefgh ijklmnopqrstuvwxyz\ndone$/);
});
