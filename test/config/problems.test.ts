import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UsageError } from "../../src/base/errors.js";
import { AGENT_KEYS } from "../../src/config/schema.js";
import { BASE, parse, refusal } from "./support.js";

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
