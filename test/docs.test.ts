import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { defineAgent } from "../src/config/agent-file.js";
import { loadEnvironment } from "../src/config/environment.js";
import { ROOT, Scene } from "./support/scene.js";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map(([, code]) => code);
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link leads somewhere, and the README lists every page", () => {
  const broken = PAGES.flatMap((page) =>
    [
      ...read(page)
        .replace(/^```[^]*?^```|`[^`\n]*`/gm, "")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(2).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("every YAML example is a valid part of an agent file", () => {
  const { folder } = new Scene();
  const examples = PAGES.flatMap((page) => blocks(page, "yaml"));
  const named = examples.flatMap((text) => [...text.matchAll(/\$\{env\.(\w+)\}/g)]).map(([, name]) => [name, "/value"]);
  const environment = loadEnvironment({ variables: { HOME: folder, ...Object.fromEntries(named) }, cwd: folder });
  const base = { username: "smith", agentPrompt: "Role", spendLimitDollars: 1 };
  for (const keys of examples.map((text) => parse(text)).filter((data) => !Array.isArray(data))) {
    expect(defineAgent({ ...base, ...keys }, environment).warnings).toEqual([]);
  }
});

test("every naisys command in an example exists, with its options and example agents", async () => {
  const scene = new Scene();
  const lines = PAGES.flatMap((page) => blocks(page, "sh")).flatMap((code) => [
    ...code.matchAll(/(?:^|\| )naisys ([^|>#\n]*)/gm),
  ]);
  expect(lines.length).toBeGreaterThan(5);
  for (const [, line] of lines) {
    const words = line.replace(/"[^"]*"|'[^']*'/g, "").split(/\s+/);
    const command = /^[a-z-]+$/.test(words[0]) ? [words[0]] : [];
    const { stdout } = await scene.naisys([...command, "--help"]);
    expect(stdout, line).toContain(["Usage: naisys", ...command].join(" "));
    for (const option of words.filter((word) => word.startsWith("--"))) expect(stdout, line).toContain(option);
    for (const path of words.filter((word) => word.startsWith("agents/")))
      expect(existsSync(join(ROOT, path)), line).toBe(true);
  }
});

test("the library's example runs", async () => {
  const scene = new Scene();
  mkdirSync(join(scene.folder, "node_modules"));
  symlinkSync(ROOT, join(scene.folder, "node_modules/naisys"));
  const program = scene.write("example.mjs", blocks("docs/library.md", "js")[0]);
  const { stdout } = await scene.naisys([program], ['completetask "$(ls *.mjs)"'], { program: process.execPath });
  expect(stdout).toMatch(/^\$ completetask .*\ncompleted: example\.mjs \(0\.\d+ dollars\)\n$/);
});
