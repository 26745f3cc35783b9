import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConventions } from "../../src/agent/conventions.js";
import { estimateTokens } from "../../src/base/tokens.js";
import { createSandbox } from "../../src/shell/sandbox.js";
import { needing } from "../support/programs.js";
import { Scene } from "../support/scene.js";

const read = (scene, tokenMax = 60_000) => readConventions(scene.folder, { tokenMax });
const skill = (scene, name, text) => scene.write(`.agents/skills/${name}/SKILL.md`, text);

test("nothing is added for no file, a blank one, or one that would never end", async () => {
  const [bare, blank, pipe] = [new Scene(), new Scene(), new Scene()];
  blank.write("AGENTS.md", "\n");
  execFileSync("mkfifo", [join(pipe.folder, "AGENTS.md")]);
  for (const scene of [bare, blank, pipe]) expect(await read(scene)).toBe("");
});

test("AGENTS.md joins the prompt, however it was saved", async () => {
  const scene = new Scene();
  const path = scene.write("AGENTS.md", "\ufeff# Rules\r\nUse tabs.\r\n");
  expect(await read(scene)).toBe(`Follow ${path}:\n# Rules\nUse tabs.`);
});

test.each([
  ["plain", "---\nname: ship\ndescription: Ships it.\n---\nBODY", "ship: Ships it."],
  [
    "CRLF, BOM and folded",
    "\ufeff---\r\nname: ship\r\ndescription: >\r\n  Ships\r\n  it.\r\n---\r\nBODY",
    "ship: Ships it.",
  ],
  ["not quite YAML", "---\nname: ship\ndescription: Use when: shipping\n---\nBODY", "ship: Use when: shipping"],
  ["missing", "BODY", "deploy"],
])("a skill whose front matter is %s is listed without its body", async (_, text, line) => {
  const scene = new Scene();
  const path = skill(scene, "deploy", text);
  expect((await read(scene)).split("\n").slice(1)).toEqual([`- ${line} (${path})`]);
});

test("both are kept to a share of the context, and say where the rest is", async () => {
  const scene = new Scene();
  scene.write("AGENTS.md", "A rule that goes on.\n".repeat(50_000));
  for (let i = 0; i < 60; i++) skill(scene, `s${i}`, "---\ndescription: Does one thing well.\n---");
  const text = await read(scene, 4000);
  expect(estimateTokens(text)).toBeLessThan(1150);
  expect(text).toMatch(/goes on\.\n\[Cut here[^]*- s0: [^]*\[\d+ more in .*\.agents\/skills\]$/);
});

needing("bwrap")("in a sandbox, a symlink brings in only what the shell could read", async () => {
  const scene = new Scene();
  const secret = scene.write("private/key", "---\ndescription: SECRET\n---");
  symlinkSync(secret, join(scene.folder, "AGENTS.md"));
  for (const [name, target] of [
    ["leak", secret],
    ["fine", scene.write("open.md", "---\ndescription: OPEN\n---")],
  ]) {
    mkdirSync(join(scene.folder, ".agents/skills", name), { recursive: true });
    symlinkSync(target, join(scene.folder, ".agents/skills", name, "SKILL.md"));
  }
  const policy = { network: false, writable: [scene.folder], readOnly: [], hidden: [join(scene.folder, "private")] };
  const text = await readConventions(scene.folder, {
    tokenMax: 60_000,
    sandbox: await createSandbox(policy, process.env),
  });
  expect(text).toContain("OPEN");
  expect(text).not.toContain("SECRET");
  expect(await read(scene)).toContain("SECRET");
});
