import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/base/tokens.js";
import { EVERYTHING, serve } from "../commands/reach-support.js";
import { needing } from "../support/programs.js";
import { isAlive, KEYS, Scene } from "../support/scene.js";

test("a long page is summarised, read on uncut, and piped", async () => {
  const long = Array.from({ length: 3000 }, (_, i) => `<p>Line ${i} <a href=/b>Bee</a>`).join("");
  const { url } = await serve({
    "/": long,
    "/b": "Second page",
    "/j": [200, "application/json", `[${"1,".repeat(50_000)}1]`],
  });
  const { seen } = await new Scene().run(
    [`llmynx open ${url}`, "llmynx more", "llmynx follow 1", `llmynx open ${url}/j | wc -c`, `llmynx open ${url}/x`],
    { config: { outputTokenMax: 1000 } },
  );
  expect(seen[0]).toContain("SIDE-CALL-ANSWER");
  const [, last] = /\(Lines 1-(\d+) of 3000/.exec(seen[1]);
  expect(seen[1].match(/^Line \d+ Bee \[1\]$/gm)).toHaveLength(Number(last));
  expect(seen[2]).toContain("Second page");
  expect(seen[3]).toContain("100004");
  expect(seen[4]).toMatch(/HTTP 404[^]*\[exit 1\]/);
});

test("link numbers survive a restart", async () => {
  const { url } = await serve({ "/": "<a href=/b>Bee</a>", "/b": "Second page <a href=/c>Sea</a>" });
  const scene = new Scene();
  await scene.run([`llmynx open ${url}`], { args: ["--max-turns", "1"], code: 4 });
  const { seen } = await scene.run(["llmynx follow 1"]);
  expect(seen[0]).toContain("Second page Sea [2]");
});

test("MCP results can be piped, cost no tokens until asked for, and the server ends with the agent", async () => {
  const scene = new Scene();
  const all = { command: "sh", args: ["-c", 'echo $$ >pid; exec "$0" "$1"', process.execPath, EVERYTHING] };
  const { seen, turns } = await scene.run(
    [`echo '{"message":"hi"}' | mcp call echo | tr a-z A-Z`, "mcp call get-env >env.json", "genimg cat cat.png"],
    { config: { mcpServers: { all } } },
  );
  expect(turns[0].text).not.toMatch(/get-sum|genimg/);
  const summaries = turns[0].text.match(/^(mcp|llmynx) .*/gm);
  expect(summaries.filter((line) => estimateTokens(line) < 25)).toHaveLength(2);
  expect(seen[0]).toContain("ECHO: HI");
  expect(seen[2]).toContain("imageModel");
  const variables = JSON.parse(readFileSync(join(scene.home, "env.json"), "utf8"));
  expect(variables.HOME).toBe(scene.home);
  for (const name of Object.keys(KEYS)) expect(variables).not.toHaveProperty(name);
  expect(isAlive(Number(readFileSync(join(scene.home, "pid"), "utf8")))).toBe(false);
});

test("AGENTS.md and the list of skills reach the model, and a skill's body does not", async () => {
  const scene = new Scene();
  scene.write("repo/AGENTS.md", "HOUSE-RULE");
  scene.write("repo/.agents/skills/ship/SKILL.md", "---\ndescription: SKILL-SUMMARY\n---\nSKILL-BODY");
  const { turns } = await scene.run([], { args: ["--cwd", "repo"] });
  expect(turns[0].text).toMatch(/HOUSE-RULE[^]*ship: SKILL-SUMMARY/);
  expect(turns[0].text).not.toContain("SKILL-BODY");
});

needing("bwrap")("in a sandbox the commands reach what the shell does, and no more", async () => {
  const image = JSON.stringify({ data: [{ b64_json: btoa("IMAGE") }] });
  const { url } = await serve({ "/v1/images/generations": [200, "application/json", image] });
  const scene = new Scene();
  const secret = scene.write(".env", "NOTE=PRIVATE-WORDS\n");
  const { seen } = await scene.run(
    [
      "mkdir www; echo '<h1>Mine</h1>' >www/index.html; (cd www; llmynx open index.html; genimg 'a cat' cat.png)",
      `llmynx open file://${secret}`,
      "genimg 'a cat' /tmp/cat.png",
    ],
    { config: { sandbox: true, imageModel: "dalle2-256" }, env: { OPENAI_BASE_URL: `${url}/v1` } },
  );
  expect(seen[0]).toMatch(/# Mine[^]*Saved/);
  expect(readFileSync(join(scene.home, "www/cat.png"), "utf8")).toBe("IMAGE");
  expect(seen[1]).toContain("[exit 1]");
  expect(seen[1]).not.toContain("PRIVATE-WORDS");
  expect(seen[2]).toContain("do not last");
});
