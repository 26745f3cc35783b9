import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { defineAgent, loadAgentFile, loadAgents, secretsOf } from "../../src/config/agent-file.js";
import { scratchFolder } from "../support/scene.js";
import { BASE, environment, parse, refusal, settingsOf } from "./support.js";

describe("settings", () => {
  test("defaults", () => {
    expect(parse(BASE)).toEqual({
      file: "/team/a.yaml",
      directory: "/team",
      warnings: [],
      settings: {
        username: "smith",
        agentPrompt: "Work.",
        spendLimitDollars: 2,
        title: "Assistant",
        shellModel: "auto",
        dreamModel: "auto",
        webModel: "auto",
        guardModel: "auto",
        modelPrices: {},
        commandFormat: "tool",
        tokenMax: 60000,
        replyTokenMax: 8192,
        outputTokenMax: 4000,
        commandTimeoutSeconds: 15,
        debugPauseSeconds: 0,
        wakeOnMessage: false,
        commandProtection: "none",
        sandbox: false,
        subagentMax: 0,
        mailBlackoutCycles: 0,
        initialCommands: [],
        shellEnv: {},
        mcpServers: {},
        hosts: [],
      },
    });
  });

  test.each([
    ["tokenMax: 5000", { outputTokenMax: 1250 }],
    ["tokenMax: 5000\noutputTokenMax: 300", { outputTokenMax: 300 }],
    ["shellModel: local\nwebModel: ollama/x", { dreamModel: "local", guardModel: "local", webModel: "ollama/x" }],
    ["commandProtection: MANUAL\nreasoningEffort: High", { commandProtection: "manual", reasoningEffort: "high" }],
    ["wakeOnMessage: Yes\nsandbox: off", { wakeOnMessage: true, sandbox: false }],
    ["sandbox: True", { sandbox: { network: true, writable: [] } }],
    [
      "Sandbox: {Network: no, WRITABLE: [out, ~/x]}",
      { sandbox: { network: false, writable: ["/team/out", "/home/ann/x"] } },
    ],
    ["spend_limit_hours: '24'\ncommand-protection: auto", { spendLimitHours: 24, commandProtection: "auto" }],
    ["commandTimeoutSeconds: .5\nspendLimitHours: ${env.LIMIT}", { commandTimeoutSeconds: 0.5, spendLimitHours: 7.5 }],
    ["initialCommands: ls\nhosts: gpu", { initialCommands: ["ls"], hosts: ["gpu"] }],
    ["initialCommands: [true]\ndoneWhen: false", { initialCommands: ["true"], doneWhen: "false" }],
    ["initialCommands:\nimageModel:\ntitle:", { initialCommands: [], title: "Assistant" }],
    ["shellEnv: {V: 1.10, ID: 007, GAP: ' '}", { shellEnv: { V: "1.10", ID: "007", GAP: " " } }],
    ["workingDirectory: ../site", { workingDirectory: "/site" }],
    ["modelPrices: {local/A.b: {Input: 0, output: 1.5}}", { modelPrices: { "local/A.b": { input: 0, output: 1.5 } } }],
    ["usual: &u {tokenMax: 9000}\n<<: *u", { tokenMax: 9000 }],
    [
      "mcpServers: {a: {command: bin/a, args: [./d, x/y, 80]}, b: {type: http, url: '${env.SITE}mcp'}}",
      {
        mcpServers: {
          a: { command: "/team/bin/a", args: ["/team/d", "x/y", "80"], env: {} },
          b: { url: "http://localhost/mcp", headers: {} },
        },
      },
    ],
  ])("%j", (text, expected) => {
    expect(settingsOf(text)).toMatchObject(expected);
  });

  test("overrides come before defaults and variables, and their paths start at the current folder", () => {
    const overrides = { shellModel: "script/s.yaml", workingDirectory: "${env.X}" };
    expect(settingsOf("shellModel: ${env.UNSET}\ntitle: ${agent.dreamModel}", overrides)).toMatchObject({
      dreamModel: "script//cwd/s.yaml",
      title: "script//cwd/s.yaml",
      workingDirectory: "/cwd/${env.X}",
    });
    expect(settingsOf("shellModel: local", { shellModel: undefined }).shellModel).toBe("local");
  });

  test("an object gives the same settings as its file, and is left unchanged", () => {
    const input = {
      username: "smith",
      agentPrompt: "${agent.n} ${agent.tokenMax}",
      spendLimitDollars: 2,
      n: 3,
      sandbox: true,
    };
    const { settings, directory, file } = defineAgent(Object.freeze(input), environment);
    expect([settings, directory, file]).toEqual([parse(stringify(input)).settings, "/cwd", undefined]);
    expect(settings.agentPrompt).toBe("3 60000");
  });

  test("line ends, a BOM and the keys' letter case make no difference", () => {
    const text =
      "username: smith\nagentPrompt: |\n  One.\n\n  Two.\nspendLimitDollars: 2\nsandbox: true\ncommandProtection: auto\n";
    const saved = fc.property(
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.constantFrom("", "\ufeff"),
      fc.infiniteStream(fc.boolean()),
      (end, bom, upper) => {
        const recased = text.replace(/^\w+/gm, (key) =>
          key.replace(/./g, (letter) => (upper.next().value ? letter.toUpperCase() : letter.toLowerCase())),
        );
        expect(parse(bom + recased.replaceAll("\n", end))).toEqual(parse(text));
      },
    );
    fc.assert(saved);
  });
});

describe("files and folders", () => {
  function folderOf(files) {
    const folder = scratchFolder();
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    return folder;
  }
  const named = (username) => BASE.replace("smith", username);

  test("a folder gives the agents directly in it, sorted", () => {
    const folder = folderOf({
      "b.YML": named("b"),
      "a.yaml": named("a"),
      "._a.yaml": "\0",
      "a.yaml~": "",
      "notes.md": "",
    });
    mkdirSync(join(folder, "sub.yaml"));
    expect(loadAgents(folder, environment).map(({ settings }) => settings.username)).toEqual(["a", "b"]);
    expect(loadAgents(join(folder, "a.yaml"), environment)).toMatchObject([{ directory: folder }]);
  });

  test("a repeated username and another file's problem are reported together", () => {
    const folder = folderOf({ "a.yaml": named("ann"), "b.yaml": named("Ann"), "c.yaml": "username: c" });
    expect(refusal(() => loadAgents(folder, environment))).toMatch(
      /a\.yaml and .*b\.yaml both have[^]*c\.yaml: agentPrompt is missing/,
    );
  });

  test("what cannot be read is explained", () => {
    const folder = folderOf({ big: "#".repeat(2 ** 20 + 1), latin: Buffer.from("title: é", "latin1") });
    expect(refusal(() => loadAgents(folder, environment))).toMatch(/no \.yaml or \.yml file/);
    const fault = (name) => refusal(() => loadAgentFile(join(folder, name), environment));
    expect(["big", "latin", "absent", "."].map(fault)).toEqual(
      ["over 1 MB", "UTF-8", "does not exist", "folder"].map((text) => expect.stringContaining(text)),
    );
  });
});

test("secretsOf finds what is written into shellEnv and mcpServers", () => {
  const secret = (n) => `secret-value-000${n}`;
  const settings = settingsOf(
    stringify({
      shellEnv: { GH_TOKEN: secret(1), BRANCH: "a-long-branch-name", OPENAI_API_KEY: "xxx" },
      mcpServers: {
        a: {
          command: "a",
          args: [
            "--api-key",
            secret(2),
            `--token=${secret(3)}`,
            "--root",
            "a-long-folder-name",
            "--header",
            `Authorization: Bearer ${secret(4)}`,
          ],
          env: { PASSWORD: secret(5) },
        },
        b: {
          url: `http://localhost/?apiKey=${secret(6)}`,
          headers: { Authorization: `Bearer ${secret(7)}`, "X-Api-Key": secret(8), Accept: "application/json" },
        },
      },
    }),
  );
  expect(secretsOf(settings).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8].map(secret));
});
