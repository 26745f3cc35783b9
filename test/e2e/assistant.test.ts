import { existsSync, lstatSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RC_FILES, replies } from "../assistant/support.js";
import { needing } from "../support/programs.js";
import { startOllama } from "../support/real-servers.js";
import { KEYS, Scene, until } from "../support/scene.js";

test("Quick is one streamed call with the folder and the piped input, plain when piped, with no database", async () => {
  const scene = new Scene();
  scene.write("MARKER", "");
  const input = `\x1b[31merror\x1b[0m with ${KEYS.OPENAI_API_KEY}\n${"noise\n".repeat(300_000)}10%\r\x1b[KLAST-LINE\n`;
  const script = replies("<think>hm</think>Use `-z`.\x1b[2J");
  const { code, stdout, requests } = await scene.naisys(["ask", "what", "does", "tar", "-h", "--zstd", "do"], script, {
    input,
  });
  expect([code, stdout, requests.length, requests[0].body.stream]).toEqual([0, "Use `-z`.^[[2J\n", 1, true]);
  expect(requests[0].text).toMatch(
    /MARKER[^]*\nerror with \[secret\]\n[^]*\nLAST-LINE\n\nQuestion: what does tar -h --zstd do$/,
  );
  expect(requests[0].inputTokens).toBeLessThan(6000);
  expect(existsSync(scene.data)).toBe(false);
});

test.each([[[]], [["--deep"]]])("--show-context prints exactly what would be sent %j", async (flags) => {
  const scene = new Scene();
  await scene.naisys(["ask", "first"], replies());
  const args = ["ask", "--continue", ...flags, "why TOKEN=abc123"];
  const shown = await scene.naisys([...args, "--show-context"], replies());
  const { requests } = await scene.naisys(args, replies());
  expect(shown.requests).toEqual([]);
  expect(shown.stdout).toBe(requests[0].body.messages.map(({ role, content }) => `--- ${role}\n${content}\n`).join(""));
});

test.each([
  ["why does git rebase --continue fail", "", false],
  ["how do I pass --model x to it", "", false],
  ["explain ls --help", "", false],
  ["what is -- for", "", false],
  ["why is it slow", "--model local --deep", true],
  ["why", "--deep --model=local", true],
])("options within %j are its words, and those after it are ours", async (question, flags, isDeep) => {
  const { requests, stderr } = await new Scene().naisys(`ask ${question} ${flags}`.trim().split(" "), replies());
  const text = requests[0]?.text ?? stderr;
  expect([text.split("\n").at(-1), text.includes("file_analysis")]).toEqual([`Question: ${question}`, isDeep]);
});

test("--continue follows up on the last answer, and a new question starts afresh", async () => {
  const scene = new Scene();
  const early = await scene.naisys(["ask", "--continue", "and?"], replies());
  expect([early.code, early.stderr]).toEqual([2, expect.stringContaining("no earlier answer")]);
  await scene.naisys(["ask", "FIRST"], replies("REPLY-ONE"), { input: "PIPED" });
  const second = await scene.naisys(["ask", "--continue", "SECOND"], replies());
  expect(second.requests[0].text).toMatch(/PIPED[^]*FIRST\nREPLY-ONE[^]*SECOND$/);
  expect((await scene.naisys(["ask", "THIRD"], replies())).requests[0].text).not.toContain("FIRST");
});

test.each([[[]], [["--model", "auto"]]])(
  "keys alone send nothing to a hosted model, nor does this folder's .env %j",
  async (flags) => {
    const scene = new Scene();
    scene.write(".env", "NAISYS_ASK_MODEL=gpt4o\n");
    const { code, stderr, requests } = await scene.naisys(["ask", ...flags, "why"], replies(), {
      env: { LOCAL_LLM_URL: "" },
    });
    expect([code, requests]).toEqual([2, []]);
    expect(stderr).toMatch(/Start Ollama[^]*NAISYS_ASK_MODEL/);
  },
);

needing("ollama")("with nothing set but keys, the user's Ollama answers", async () => {
  const env = { OLLAMA_HOST: await startOllama({ parrot: "Run chmod first." }), LOCAL_LLM_URL: "" };
  for (const flags of [[], ["--deep"]]) {
    const { stdout, stderr, requests } = await new Scene().naisys(["ask", ...flags, "why"], replies(), { env });
    expect([stdout, requests], stderr).toEqual(["Run chmod first.\n", []]);
  }
});

test("a named hosted model stops at a dollar a day, across runs", async () => {
  const scene = new Scene();
  const env = { NAISYS_ASK_MODEL: "openai/some-model", NAISYS_ASK_PRICE: "10,150" };
  const runs = [];
  for (let count = 0; count < 3; count++) {
    runs.push(await scene.naisys(["ask", "why"], () => ({ text: "ANSWER", outputTokens: 99_999 }), { env }));
  }
  const used = runs.flatMap(({ requests }) =>
    requests.map(({ usage }) => (usage.input * 10 + usage.output * 150) / 1e6),
  );
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 3]);
  expect(used[0] + used[1]).toSatisfy((dollars) => dollars > 0.9 && dollars <= 1);
  expect(runs[2].stderr).toMatch(/\$1\.00 for 24 hours.*NAISYS_ASK_DAILY_DOLLARS/);
  expect((await scene.naisys(["ask", "why"], replies(), { env: { ...env, NAISYS_ASK_DAILY_DOLLARS: "2" } })).code).toBe(
    0,
  );
});

test.each([
  [["ask"], {}, /no hooks[^]*shell-init --install/],
  [["ask", "--show-contxt", "why"], {}, /Unknown option --show-contxt/],
  [["ask", "why ".repeat(20_000)], {}, /too long/],
  [["ask", "why"], { NAISYS_ASK_DAILY_DOLLARS: "lots" }, /must be a number/],
  [["ask", "--model", "openai/some-model", "why"], {}, /No price is known[^]*NAISYS_ASK_PRICE/],
  [["ask", "--model", "openai/some-model", "why"], { NAISYS_ASK_PRICE: "cheap" }, /such as 3,15/],
  [["shell-init", "tcsh"], {}, /bash, zsh or fish/],
  [["shell", "bash"], {}, /needs a terminal/],
])("wrong usage %# names its remedy", async (args, env, message) => {
  const { code, stderr, requests } = await new Scene().naisys(args, replies(), { env });
  expect([code, stderr, requests]).toEqual([2, expect.stringMatching(message), []]);
});

test("an empty answer is a failure, and Ctrl-C ends the wait", async () => {
  const scene = new Scene();
  const empty = await scene.naisys(["ask", "why"], replies("<think>only this"));
  expect([empty.code, empty.stdout, empty.stderr]).toEqual([1, "", expect.stringContaining("gave no answer")]);
  const { child, requests, ended } = await scene.start(["ask", "--deep", "why"], () => new Promise(() => {}));
  await until(() => requests.length, "it asked");
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ code: 130, stderr: "" });
});

test.each(Object.entries(RC_FILES))(
  "--install adds one line for %s, and --uninstall restores every byte",
  async (shell, name) => {
    const scene = new Scene();
    const original = Buffer.from("# caf\xe9\r\nalias l=ls\n", "latin1");
    const rcFile = join(scene.folder, name);
    scene.write(`${name}.keep`, "");
    symlinkSync(scene.write("dotfiles/rc", original), rcFile);
    for (const _ of [1, 2]) expect((await scene.naisys(["shell-init", shell, "--install"])).code).toBe(0);
    const hookFile = join(scene.folder, `.config/naisys/hooks.${shell}`);
    expect(readFileSync(rcFile).subarray(original.length).toString().split("\n")).toEqual([
      expect.stringContaining(hookFile),
      "",
    ]);
    expect(readFileSync(hookFile, "utf8")).toBe((await scene.naisys(["shell-init", shell])).stdout);

    await scene.naisys(["shell-init", "--uninstall"], undefined, { env: { SHELL: `/bin/${shell}` } });
    expect([readFileSync(rcFile), lstatSync(rcFile).isSymbolicLink(), existsSync(hookFile)]).toEqual([
      original,
      true,
      false,
    ]);
  },
);
