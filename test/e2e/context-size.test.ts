// tokenMax against tokenizers and texts that defeat an estimate, and the provider's own overflow.
import { expect, test } from "vitest";
import { inOrder, Scene } from "../support/scene.js";

const FULL = { status: 400, body: { error: { type: "exceed_context_size_error", message: "too long" } } };

/** Cheap on English, like any tokenizer, and a token for each digit and each byte beyond ASCII. */
function dearCount({ prompt }) {
  const dear = prompt.match(/[\d\u0080-\uffff]+/g)?.join("") ?? "";
  return Math.ceil((prompt.length - dear.length) / 4) + Buffer.byteLength(dear);
}

const counting = (script) => (request) => {
  request.inputTokens = dearCount(request);
  return script(request);
};
const largest = (requests) => Math.max(...requests.map(({ inputTokens }) => inputTokens));
const prose = (i) => `yes 'plain words that any tokenizer likes' | head -n 60 | tr '\\n' ' ' | fold -w 200; echo ${i}`;
const random = (first, range) =>
  `node -e 'for (let i = 0; i < 99; i++) console.log(Array.from({ length: 40 }, () => String.fromCodePoint(${first} + Math.random() * ${range} | 0)).join(""))'`;

test.each([
  ["rare Chinese", random(0x4e00, 20_000), "local"],
  ["emoji", random(0x1f600, 80), "claude3haiku"],
  ["digits", random(48, 10), "gemini-pro"],
  ["padding", 'for i in $(seq 40); do printf "%$((300 + i))s|\\n" $RANDOM; done', "gpt4o"],
])("no request or dream exceeds tokenMax when %s follows prose", async (_, dense, shellModel) => {
  const commands = [1, 2, 3, 4].flatMap((n) => [...Array.from({ length: n + 2 }, (_, i) => prose(n * 10 + i)), dense]);
  const { requests } = await new Scene().run(counting(inOrder([...commands, dense, dense, dense])), {
    config: { tokenMax: 6000, shellModel, dreamModel: "local" },
  });
  expect(requests.some(({ tool }) => !tool)).toBe(true);
  expect(largest(requests)).toBeLessThanOrEqual(6000);
});

test("a reply larger than the context runs, and the next session is told how it ended", async () => {
  const huge = `cat > f <<'E'\n${"a line of the file\n".repeat(2000)}E\nseq 500; wc -l f; false`;
  const { requests, turns } = await new Scene().run([huge], { config: { tokenMax: 3000 } });
  expect(largest(requests)).toBeLessThanOrEqual(3000);
  expect(turns[1].text).toMatch(/2000 f\n[^]*\[exit 1\]/);
});

test("a task that leaves no room is refused with 2, whatever it is made of, and one that fits is kept whole", async () => {
  const config = { tokenMax: 4000 };
  const padded = `a${" ".repeat(14_000)}b`;
  expect((await new Scene().run([], { config, args: ["--task", padded], code: 2 })).stderr).toContain("tokenMax");
  expect((await new Scene().run([], { config: { tokenMax: 450 }, code: 2 })).stderr).toContain("tokenMax");
  const task = "请检查所有文件。".repeat(250);
  const { turns } = await new Scene().run(["ls", "endsession next", "pwd"], { config, args: ["--task", task] });
  expect(turns.every(({ text }) => text.includes(task))).toBe(true);
});

test("one overflow in a small context starts a session that there is room to work in", async () => {
  const { turns, seen } = await new Scene().run(["echo early", FULL, "seq 50", "pwd"]);
  expect(turns[2].text).toContain("SIDE-CALL-ANSWER");
  expect(seen[2]).toContain("\n25\n");
  expect(turns[4].text).toContain("\n25\n");
});

test("a server with a window smaller than it said is still worked with, and one too small for the prompt is explained", async () => {
  const windowOf = (tokens, script) => (request) => (request.inputTokens > tokens ? FULL : script(request));
  const commands = Array.from({ length: 12 }, (_, i) => prose(i));
  await new Scene().run(windowOf(1800, inOrder(commands)), { config: { initialCommands: ["seq 1500"] } });
  expect((await new Scene().run(windowOf(50, inOrder([])), { code: 1 })).stderr).toContain("tokenMax");
});

test("a dream that is cut off does not replace what was known", async () => {
  const script = inOrder(["echo fact$((1+1))", "endsession next"]);
  const { turns } = await new Scene().run((request) =>
    request.tool ? script(request) : { text: "Goal", cutOff: true },
  );
  expect(turns[2].text).toContain("fact2");
});
