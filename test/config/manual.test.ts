import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadAgentFile, parseAgent } from "../../src/config/agent-file.js";
import { loadEnvironment } from "../../src/config/environment.js";
import { agentJsonSchema } from "../../src/config/json-schema.js";
import { ROOT } from "../support/scene.js";

const manual = readFileSync(join(ROOT, "docs/configuration.md"), "utf8");
const variables = { HOME: "/nowhere", GITHUB_TOKEN: "x" };
const environment = loadEnvironment({ variables, cwd: ROOT, ignoreProjectFile: true });

test("the manual's table of keys is the schema's", () => {
  const { properties, required } = agentJsonSchema();
  const rows = Object.entries(properties).map(([key, { default: usual, defaultDescription, description }]) => {
    const fixed = usual === undefined || typeof usual === "object" ? "none" : `\`${usual}\``;
    return `| \`${key}\` | ${required.includes(key) ? "required" : (defaultDescription ?? fixed)} | ${description} |`;
  });
  expect(/^\| key .*\n.*\n((\|.*\n)+)/m.exec(manual.replace(/ +/g, " "))[1]).toBe(`${rows.join("\n")}\n`);
});

test("the manual's agent file loads", () => {
  const { settings, warnings } = parseAgent(/```yaml\n([^]*?)```/.exec(manual)[1], { directory: "/team" }, environment);
  expect([settings.workingDirectory, warnings]).toEqual(["/team/site", []]);
});

test("the manual explains every variable of .env.example", () => {
  const names = readFileSync(join(ROOT, ".env.example"), "utf8").match(/[A-Z_]+(?==)/g);
  expect(names).toContain("OPENAI_API_KEY");
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test.each(["assistant", "fix-tests", "researcher", "reviewer"])(
  "the example %s loads with no variables set",
  (name) => {
    const { settings, warnings } = loadAgentFile(`agents/${name}.yaml`, environment);
    expect([settings.shellModel, warnings]).toEqual(["auto", []]);
  },
);
