import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTextReply } from "../../src/agent/text-format.js";
import { portableHistory } from "../../src/model/history.js";

const README = "cat > README.md <<'E'\n```sh\nnpm test\n```\nE";

test.each([
  ["Let me look.\n```bash\nls\n```", ["ls"]],
  ["<think>```bash\nrm x\n```</think>```sh\nls\n```", ["ls"]],
  ["rm x, I thought</think>\nls", ["ls"]],
  ["```\nls\n```\n```\nimagined.txt\n```", ["ls"]],
  ["```bash\nls\n```\n```\nimagined.txt\n```\n```bash\npwd\n```", ["ls", "pwd"]],
  ["```bash\nls\n```\nsmith@naisys:~ [Tokens: 9/100]$\n```bash\nrm imagined.txt\n```", ["ls"]],
  ["```console\n$ ls\nimagined.txt\n```", ["ls"]],
  ["smith@naisys:~ [Tokens: 9/100]$ ls\nimagined.txt", ["ls"]],
  ["ls\r\n[exit 2]\r\nrm x", ["ls"]],
  ["```bash\nls", ["ls"]],
  [`\`\`\`bash\n${README}\n\`\`\``, [README]],
  [README, [README]],
  ["```python\nprint(1)\n```", []],
  ["I would run `rm -rf x` now.", []],
  ["<think>unfinished", []],
  ["```bash\nsed -i s/<think>// f && echo ok\n```", ["sed -i s/<think>// f && echo ok"]],
  [
    "<think>a</think>\n```bash\ncat > f <<E\n<reasoning>\n</reasoning>\nE\n```",
    ["cat > f <<E\n<reasoning>\n</reasoning>\nE"],
  ],
  ["grep -c '</think>' f", ["grep -c '</think>' f"]],
  ["OK, next comes `rm -rf x`.", []],
  ["1. Run `rm -rf x`", []],
  ["接下来运行 `rm -rf x`", []],
  ["cat > f <<'E'\n```x```\nE", ["cat > f <<'E'\n```x```\nE"]],
  ["CI=1 npm test", ["CI=1 npm test"]],
  ["Let me look: ```bash\nls\n```", ["ls"]],
  ["```bash ls -l```", ["ls -l"]],
  ["```bash\nls```\nThat lists it.", ["ls"]],
  ["1. Write it:\n   ```bash\n   cat > f <<E\n     a\n   E\n   ```", ["cat > f <<E\n  a\nE"]],
])("%j holds %j", (reply, commands) => expect(parseTextReply(reply, false).commands).toEqual(commands));

test("a running program can be given a name, or an empty line", () => {
  expect(parseTextReply("Ann", true).commands).toEqual(["Ann"]);
  expect(parseTextReply("```bash\n```", true).commands).toEqual([""]);
});

test("a reply as it is replayed parses to the same commands", () => {
  const line = fc.constantFrom("ls -l", "echo '```'", "  indented", "for i in 1; do :; done", README);
  const command = fc.array(line, { minLength: 1, maxLength: 4 }).map((lines) => lines.join("\n").trim());
  fc.assert(
    fc.property(fc.array(command, { minLength: 1, maxLength: 3 }), (commands) => {
      const calls = commands.map((command) => ({ id: "1", name: "shell", input: { command } }));
      const { text } = portableHistory({ messages: [{ role: "assistant", text: "Thinking.", calls }] }, () => false)[1];
      expect(parseTextReply(text, false)).toEqual({ text: "Thinking.", commands });
    }),
  );
});
