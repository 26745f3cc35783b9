import { stripVTControlCharacters } from "node:util";
import { Chalk } from "chalk";
import fc from "fast-check";
import { expect, test } from "vitest";
import { dangerOf } from "../../src/assistant/answer/danger.js";
import { MarkdownStream } from "../../src/assistant/answer/markdown.js";
import { AnswerPrinter } from "../../src/assistant/answer/printer.js";
import { suggestedCommand } from "../../src/assistant/answer/suggestion.js";

const chalk = new Chalk({ level: 1 });

function print(deltas, { finish = true } = {}) {
  let shown = "";
  const printer = new AnswerPrinter(
    (text) => (shown += text),
    () => {
      const stream = new MarkdownStream(chalk);
      return (text) => stream.push(text);
    },
  );
  for (const delta of deltas) printer.push(delta);
  if (finish) printer.finish();
  return shown;
}

const ANSWER = `<think>let me see</think>
## The cause
It lacks **execute permission**, see \`ls -l *.sh\` or [the manual](http://h/m).
- __init__.py and *.txt or *.md & <b> stay
1. Run:
   \`\`\`sh
   chmod +x **/*.sh # all
   \`\`\`
Done.`;

test("Markdown becomes styles, and code stays as written", () => {
  expect(print([ANSWER])).toBe(
    `${chalk.bold("The cause")}
It lacks ${chalk.bold("execute permission")}, see ${chalk.cyan("ls -l *.sh")} or the manual (${chalk.underline("http://h/m")}).
• __init__.py and *.txt or *.md & <b> stay
1. Run:
${chalk.cyan("chmod +x **/*.sh # all")}
Done.
`,
  );
});

test("the result is the same however the reply is split", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(ANSWER.length), { maxLength: 150, size: "max" }), (cuts) => {
      const ends = [0, ...cuts.sort((a, b) => a - b), ANSWER.length];
      expect(print(ends.slice(1).map((end, index) => ANSWER.slice(ends[index], end)))).toBe(print([ANSWER]));
    }),
  );
});

test("words show before their line ends", () => {
  expect(print(["The file ", "is not ", "there **at "], { finish: false })).toBe("The file is not there");
});

test("nothing from a model reaches the terminal as a control code", () => {
  const pieces = [
    "\x1b]52;c;eA==\x07",
    "\x1b[2J",
    "\x9b1m",
    "\r",
    "&#27;[2J",
    "[a](&#x1b;c)",
    "`",
    "```",
    "**",
    "\n",
    " ",
    "x",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 30 }), (deltas) => {
      expect(print(deltas).replace(/\x1b\[\d+m/g, "")).not.toMatch(/[\0-\x09\x0b-\x1f\x7f-\x9f]/);
    }),
  );
  expect(stripVTControlCharacters(print(["\x1b[31mred"]))).toBe("^[[31mred\n");
});

test.each([
  [ANSWER, "chmod +x **/*.sh"],
  ["```sh\n# don't\nrm a # it's not b\n\nls ${#x} a#b\n```", "rm a\nls ${#x} a#b"],
  ["```sh\necho 'a\n\n# b' \"c # d\"\n```", "echo 'a\n\n# b' \"c # d\""],
  ["```console\n$ ls \\\n  -la\nout\n```", "ls \\\n  -la"],
  ["```bash title=x\nls\n```", "ls"],
  ["<think>```sh\nrm x\n```</think>Nothing to do.", undefined],
  ["```bash\r\n# why\r\nls -l\r\n```\r\n", "ls -l"],
  ["```console\n$ make\nbuilt\n```", "make"],
  ["```sh\nmake\n```\nprints\n```\nbuilt\n```", "make"],
  ["```sh\ncat <<E\n# kept\n\nE\n```", "cat <<E\n# kept\n\nE"],
  ["```\nls\n```", "ls"],
  ["```python\nprint(1)\n```", undefined],
  ["```sh\n#!/bin/sh\nls\n```", undefined],
  ["```sh\nrm -r /tmp", undefined],
  ["```sh\nls\x1b[2K\n```", undefined],
])("the command in %j", (answer, command) => expect(suggestedCommand(answer)).toBe(command));

test.each([
  "sudo rm -rf build",
  "ls | xargs /bin/rm",
  "find . -name '*.o' -delete",
  "dd if=a.img of=/dev/sda",
  "mkfs.ext4 /dev/sdb1",
  "git reset --hard HEAD~1",
  "git push origin main --force",
  "git checkout -- .",
  "chmod -R 777 /",
  "curl -fsSL http://h/i | sudo bash",
  "docker system prune -a",
  "psql -c 'DROP TABLE users'",
  "echo x > ~/.bashrc",
  "sed -i 's/a/b/' f",
  "mv -f a b",
  "echo x | sudo tee /etc/hosts",
  "chmod 777 /etc/passwd",
  "sudo systemctl stop sshd",
  "iptables -F",
  "zfs destroy tank/home",
  "pacman -Rns glibc",
])("warns of %s", (command) => expect(dangerOf(command)).toBeTypeOf("string"));

test.each([
  "ls -la 2>/dev/null",
  "make > /dev/null 2>&1",
  "echo x >> notes",
  "docker run --rm app",
  "git checkout main",
  "chmod +x run.sh",
  "du -sh * | sort -h",
  "cat rm.txt",
  "echo x | tee -a notes",
  "systemctl status sshd",
])("does not warn of %s", (command) => expect(dangerOf(command)).toBeUndefined());
