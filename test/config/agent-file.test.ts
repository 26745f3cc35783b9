import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { UsageError } from "../../src/base/errors.js";
import { defineAgent, loadAgentFile, loadAgents, parseAgent, secretsOf } from "../../src/config/agent-file.js";
import { loadEnvironment } from "../../src/config/environment.js";
import { AGENT_KEYS } from "../../src/config/schema.js";
import { scratchFolder } from "../support/scene.js";

const TOKEN = "token-0123456789abcdef";
const BASE = "username: smith\nagentPrompt: Work.\nspendLimitDollars: 2\n";
const variables = {
  HOME: "/home/ann",
  NAISYS_FOLDER: "/data",
  SITE: "http://localhost/",
  LIMIT: "7.5",
  MY_TOKEN: TOKEN,
  SLY: "${env.MY_TOKEN} $& $1",
};
const environment = loadEnvironment({ variables, cwd: "/cwd" });

const parse = (text, overrides?) =>
  parseAgent(text, { file: "/team/a.yaml", directory: "/team" }, environment, overrides);
const settingsOf = (more, overrides?) => parse(BASE + more, overrides).settings;
const promptOf = (prompt, more = "", overrides?) =>
  parse(BASE.replace("Work.", () => JSON.stringify(prompt)) + more, overrides).settings.agentPrompt;

function refusal(load) {
  try {
    load();
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
    return error.message;
  }
  throw new Error("It was accepted.");
}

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

describe("problems", () => {
  test("are all given at once, each with file, line, key and remedy", () => {
    const text =
      "username: a/b\nspendLimit: 2\ntokenMax: 60,000\ninitialCommands:\n  - ls\n  - echo ${env.NOWHERE}\nagentPrompt: x";
    expect(refusal(() => parse(text)).split("\n")).toEqual([
      "/team/a.yaml: spendLimitDollars is missing. It must be a plain number above 0, such as 2.5.",
      '/team/a.yaml:1: username must be letters, digits, _, - and inner dots, such as smith, not "a/b".',
      '/team/a.yaml:3: tokenMax must be a whole number in plain digits, 1 or more, not "60,000".',
      "/team/a.yaml:6: initialCommands.1 uses ${env.NOWHERE}, which is not set. Set NOWHERE in .env or export it.",
      "/team/a.yaml:2: spendLimit is not a setting, so it is only a custom variable. Did you mean spendLimitDollars?",
    ]);
  });

  test.each([
    ["title: a: b", /:4: Not valid YAML.*quotes/],
    ["title: !shout x", /:4: Not valid YAML/],
    ["doneWhen: ! grep TODO x", /:4: .*leading !/],
    ["sandbox:true\ntitle: x", /:4: .*space after/],
    ["sandbox:\u00a0true", /:4: .*no-break/],
    ["```", /:4: .*fence/],
    ["title: *bold*", /:4: \*bold\* names no anchor/],
    ["---\nusername: b", /:4: .*a file of its own/],
    ["spendLimitDollars: 200", /:4: spendLimitDollars is given twice/],
    ["SpendLimitDollars: 200", /:4: spendLimitDollars is given twice, in two spellings/],
    ["sandbox:\nnetwork: false", /:4: sandbox has no value[^]*:5: network has no effect/],
    ["sandbox:\n  network:", /:5: sandbox.network has no value/],
    ["sandbox:\n  netwrk: false", /:5: sandbox has no key netwrk/],
    ["sandbox: {network: never}", /:4: sandbox.* must be true/],
    ["commandProtection: true", /must be one of none, manual, auto, not "true"/],
    ["spendLimitHours: .inf", /spendLimitHours must be a plain number/],
    ["subagentMax: 1.5", /subagentMax must be a whole number/],
    ["modelPrices: {local: {input: -1}}", /local.input must be[^]*local.output is missing/],
    ["initialCommands:\n  - echo a: b", /:5: initialCommands.0 must be text \(quote/],
    ["shellEnv: {A-B: x}", /shellEnv.A-B is not a usable name/],
    ["mcpServers: {s: {command: a, url: 'http://localhost'}}", /mcpServers.s must be either/],
    ["title: ${env.site}", /Did you mean SITE\?/],
    ["title: ${agent.usernme}", /not defined. Did you mean username\?/],
    [
      "title: ${agent.constructor} ${env.toString}",
      /constructor}, which is not defined[^]*toString}, which is not set/,
    ],
    ["title: ${agent.hosts}\nhosts: [a]", /is a list or a mapping/],
    ["a: ${agent.b}\nb: ${agent.a}", /circle: a → b → a/],
    ["shellModel: ${agent.dreamModel}", /circle/],
    ["a: &a [*a]", /\*a holds itself/],
    ["tokenMax: ${env.MY_TOKEN}", /not "\[secret\]"/],
    ['shellEnv: {A: "x\\0"}', /shellEnv.A holds a NUL/],
  ])("%j", (more, expected) => {
    expect(refusal(() => parse(BASE + more))).toMatch(expected);
  });

  test.each(["..", ".a", "a.", "a..b", "-a", "a b", "é", "Admin", "debug", "RUNNER", "a".repeat(65)])(
    "the username %s",
    (name) => {
      expect(refusal(() => parse(BASE.replace("smith", name)))).toMatch(/:1: username must be/);
    },
  );

  test.each(["0", "-1", "$5", "1,50", ".nan", "1e99"])("the limit %s", (limit) => {
    expect(refusal(() => parse(BASE.replace("2", () => limit)))).toMatch(/:3: spendLimitDollars must be/);
  });

  test.each(["", "# nothing", "- ls", "words"])("%j is no agent", (text) => {
    expect(refusal(() => parse(text))).toMatch(/naisys init/);
  });

  const levels = (count, line) => Array.from({ length: count }, (_, i) => line(i + 1, i)).join("\n");
  test.each([
    ["aliases", `a0: &a0 x\n${levels(30, (n, last) => `a${n}: &a${n} [${`*a${last},`.repeat(9)}]`)}`],
    ["merges", `a0: &a0 {x: y}\n${levels(40, (n, last) => `a${n}: &a${n} {<<: [*a${last}, *a${last}]}`)}`],
    ["a long text repeated by aliases", `a: &a ${"x".repeat(500_000)}\ninitialCommands: [${"*a,".repeat(50)}]`],
    ["a long list repeated by aliases", `a: &a [${"[],".repeat(20_000)}]\nb: [${"*a,".repeat(90)}]`],
    ["variables", `a0: x\n${levels(40, (n, last) => `a${n}: ${`\${agent.a${last}}`.repeat(9)}`)}`],
    ["a chain of variables", levels(5000, (n, last) => `a${last}: \${agent.a${n}}`)],
    ["nesting", `a: ${"[".repeat(20_000)}${"]".repeat(20_000)}`],
  ])("a file that explodes through %s is refused briefly", (_, more) => {
    expect(refusal(() => parse(BASE + more)).length).toBeLessThan(5000);
  });

  test("whatever the file holds, the result is an agent or a usage error", () => {
    const key = fc.constantFrom(...AGENT_KEYS, "__proto__", "constructor", "x");
    const value = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      key.map((name) => `\${agent.${name}}`),
    );
    const yaml = fc.string({
      unit: fc.constantFrom(..."[]{}:,&*!|>'\"#? \n-a".split(""), "<<: ", "sandbox: ", "!!set ", "!!binary "),
    });
    const entries = fc
      .array(fc.tuple(key, value), { maxLength: 4 })
      .map((pairs) => pairs.map(([k, v]) => `${k}: ${JSON.stringify(v)}`).join("\n"));
    const loads = fc.property(fc.oneof(yaml, entries), (more) => {
      try {
        parse(BASE + more);
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
        expect(error.message).not.toMatch(/Invalid input|undefined/);
      }
    });
    fc.assert(loads, { numRuns: 1500 });
  });
});

describe("warnings", () => {
  test.each([
    ["dreamMode: x", "Did you mean dreamModel?"],
    ["sandbxo: true", "Did you mean sandbox?"],
    ["maxTokens: 5", "Did you mean tokenMax?"],
    ["model: local", "Did you mean shellModel?"],
    ["protection: manual", "Did you mean commandProtection?"],
    ["shellEnv:\n  A: b\n  sandbox: true", "sandbox is part of shellEnv"],
  ])("%j", (more, expected) => {
    expect(parse(BASE + more).warnings).toEqual([expect.stringContaining(expected)]);
  });

  test("a setting that is indented into the prompt", () => {
    const { warnings } = parse(BASE.replace("Work.", "|\n  title: Boss\n  commandProtection: manual"));
    expect(warnings).toEqual([expect.stringMatching(/:2: commandProtection is part of agentPrompt/)]);
  });

  test("none for ordinary custom variables, or for any that is used", () => {
    expect(parse(`${BASE}team: a\ntopic: b\nsiteName: c\nhost: d\ntitle: \${agent.host}`).warnings).toEqual([]);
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
