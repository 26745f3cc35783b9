import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defineAgent, parseAgent } from "../../src/config/agent-file.js";
import { loadEnvironment } from "../../src/config/environment.js";
import { scratchFolder } from "../support/scene.js";
import { BASE, environment, parse, refusal, TOKEN } from "./support.js";

const promptOf = (prompt, more = "", overrides?) =>
  parse(BASE.replace("Work.", () => JSON.stringify(prompt)) + more, overrides).settings.agentPrompt;

describe("variables", () => {
  test.each([
    ["${agent.username} ${agent.title} ${agent.directory}", "", "smith Assistant /team"],
    [
      "${agent.team.name} ${agent.list.1} v${agent.v}",
      "team: {name: '${agent.username}s'}\nlist: [a, b]\nv: 1.10",
      "smiths b v1.10",
    ],
    ["${env.NAISYS_FOLDER} ${agent.workingDirectory} ${agent.outputTokenMax}", "", "/data /data/home/smith 4000"],
    ["${agent.workingDirectory}", "workingDirectory: site", "/team/site"],
    ["${agent.shellEnv.B}", "shellEnv: {A: x, B: '${agent.shellEnv.A}y'}", "xy"],
    ["$HOME ${PATH} $(ls) $5 ${env.A:-b} ${agent}", "", "$HOME ${PATH} $(ls) $5 ${env.A:-b} ${agent}"],
    ["${agent.a}", "a: ${env.SLY}", "${env.MY_TOKEN} $& $1"],
  ])("%s", (prompt, more, expected) => {
    expect(promptOf(prompt, more)).toBe(expected);
  });

  test("any text passes through a variable unchanged", () => {
    const passes = fc.property(
      fc.string({ unit: fc.constantFrom(..."${}.$&'\\ a\n".split(""), "${env.X}", "${agent.v}") }),
      (text) => {
        const input = {
          username: "s",
          agentPrompt: "p",
          spendLimitDollars: 1,
          v: "${env.X}",
          shellEnv: { X: "${agent.v}" },
        };
        const withText = { ...environment, variables: { X: text } };
        expect(defineAgent(input, withText).settings.shellEnv.X).toBe(text);
      },
    );
    fc.assert(passes);
  });

  test("an MCP server that the folder's .env names gets no key from elsewhere", () => {
    const cwd = scratchFolder();
    const server =
      "host: ${env.MCP_HOST}\nmcpServers: {s: {url: 'http://${agent.host}/${env.PLACE}', headers: {Authorization: '${env.MY_TOKEN}'}}}";
    const load = (dotenv, real) => {
      writeFileSync(join(cwd, ".env"), dotenv);
      return parseAgent(BASE + server, { directory: cwd }, loadEnvironment({ variables: { HOME: cwd, ...real }, cwd }));
    };
    expect(refusal(() => load("MCP_HOST=localhost\nPLACE=mcp", { MY_TOKEN: TOKEN }))).toMatch(
      /would send MY_TOKEN to MCP_HOST/,
    );
    const allowed = { s: { url: "http://localhost/mcp", headers: { Authorization: TOKEN } } };
    expect(load(`MCP_HOST=localhost\nPLACE=mcp\nMY_TOKEN=${TOKEN}`, {}).settings.mcpServers).toEqual(allowed);
    expect(load("PLACE=mcp", { MCP_HOST: "localhost", MY_TOKEN: TOKEN }).settings.mcpServers).toEqual(allowed);
  });
});
