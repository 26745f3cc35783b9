import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needing } from "../support/programs.js";
import { BIN, KEYS, NO_KEYS, ROOT, Scene } from "../support/scene.js";

/** An environment whose PATH has Node and nothing else. */
function onlyNode(scene) {
  const PATH = join(scene.folder, "bin");
  mkdirSync(PATH);
  symlinkSync(process.execPath, join(PATH, "node"));
  return { PATH };
}

describe("init", () => {
  test("writes an agent that passes check, and a private .env", async () => {
    const scene = new Scene();
    expect(await scene.naisys(["init", "team/007.yml"])).toMatchObject({ code: 0, stderr: "" });
    expect(statSync(join(scene.folder, ".env")).mode & 0o777).toBe(0o600);
    const { stdout, stderr } = await scene.naisys(["check", "team/007.yml", "--json"]);
    expect([JSON.parse(stdout).agentPrompt, stderr]).toEqual([expect.stringContaining("You are 007,"), ""]);
    const [, schema] = /\$schema=(\S+)/.exec(readFileSync(join(scene.folder, "team/007.yml"), "utf8"));
    expect(JSON.parse(readFileSync(new URL(schema), "utf8")).required).toContain("spendLimitDollars");
  });

  test("each setting that it leaves in a comment is valid", async () => {
    const scene = new Scene();
    await scene.naisys(["init"]);
    const text = readFileSync(join(scene.folder, "assistant.yaml"), "utf8").replace(
      /^# (?=[a-z]+[A-Z]\w+:| {2})/gm,
      "",
    );
    const { stdout } = await scene.naisys(["check", scene.write("all.yaml", text), "--json"], undefined, {
      env: { GITHUB_TOKEN: "t" },
    });
    expect(JSON.parse(stdout)).toMatchObject({
      spendLimitHours: 24,
      initialCommands: ["ls"],
      shellEnv: { GITHUB_TOKEN: "t" },
    });
  });

  test("never writes over a file or through a link", async () => {
    const scene = new Scene();
    const [variables, agent] = [scene.write(".env", "A=1"), scene.write("old.yaml", "mine")];
    symlinkSync("target", join(scene.folder, "link.yaml"));
    expect(await scene.naisys(["init", "old"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("already exists"),
    });
    expect((await scene.naisys(["init", "link"])).code).toBe(2);
    expect((await scene.naisys(["init", "new"])).stdout).toContain("Kept the .env");
    expect([readFileSync(variables, "utf8"), readFileSync(agent, "utf8")]).toEqual(["A=1", "mine"]);
    expect(existsSync(join(scene.folder, "target"))).toBe(false);
  });

  test("refuses a name that is no username, and writes nothing", async () => {
    const scene = new Scene();
    expect(await scene.naisys(["init", "my agent"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("letters, digits"),
    });
    expect(existsSync(join(scene.folder, ".env"))).toBe(false);
  });

  needing("bwrap")("turns the sandbox on only where it works", async () => {
    const scene = new Scene();
    await scene.naisys(["init", "with"]);
    const brokenBubblewrap = 'bwrap --dev-bind / / --ro-bind /bin/false "$(command -v bwrap)" "$0" init without';
    await scene.naisys(["-c", brokenBubblewrap, BIN], undefined, { program: "sh" });
    const sandboxOf = (name) => /^sandbox: (\w+)/m.exec(readFileSync(join(scene.folder, `${name}.yaml`), "utf8"))[1];
    expect(["with", "without"].map(sandboxOf)).toEqual(["true", "false"]);
  });
});

describe("check", () => {
  test("calls no model, runs no command and stores nothing", async () => {
    const scene = new Scene();
    const file = scene.agent({ initialCommands: [`touch ${scene.folder}/ran`], shellModel: "auto" });
    const { code, stdout, requests } = await scene.naisys(["check", file]);
    expect([code, requests]).toEqual([0, []]);
    expect(stdout).toBe("smith is valid: model auto, at most $5.00 in all, sandbox off, protection none.\n");
    expect([existsSync(join(scene.folder, "ran")), existsSync(scene.data)]).toEqual([false, false]);
  });

  test("missing keys, programs and folders are warnings, each given once", async () => {
    const scene = new Scene();
    const file = scene.agent({
      shellModel: "claude3opus",
      sandbox: true,
      mcpServers: { s: { command: "absent" } },
      workingDirectory: "gone",
    });
    const { code, stderr } = await scene.naisys(["check", file], undefined, {
      env: { ...NO_KEYS, ...onlyNode(scene) },
    });
    expect(code).toBe(0);
    for (const text of ["ANTHROPIC_API_KEY", "bash is not", "bubblewrap", "runs absent", "/gone does not exist"]) {
      expect(stderr.split(text), stderr).toHaveLength(2);
    }
  });

  test("unknown and unpriced models are errors, with their lines", async () => {
    const scene = new Scene();
    const file = scene.write(
      "a.yaml",
      "username: a\nagentPrompt: b\nspendLimitDollars: 1\nwebModel: gpt\ndreamModel: openai/unheard-of",
    );
    const { code, stdout, stderr } = await scene.naisys(["check", file]);
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(/a\.yaml:4: webModel: [^]*a\.yaml:5: dreamModel: [^]*modelPrices/);
  });

  test("--json lists a folder's agents, with secrets masked and no raw escapes", async () => {
    const scene = new Scene();
    scene.agent({ username: "a", agentPrompt: "${env.OPENAI_API_KEY} \u001b[2J\u009b" }, "team/a.yaml");
    scene.agent({ username: "b", shellEnv: { GH_TOKEN: "written-in-the-file", BRANCH: "main" } }, "team/b.yaml");
    const { stdout } = await scene.naisys(["check", "team", "--json"]);
    expect(stdout).not.toMatch(/[\u001b\u009b]/);
    expect(JSON.parse(stdout)).toMatchObject([
      { agentPrompt: "[secret] \u001b[2J\u009b" },
      { shellEnv: { GH_TOKEN: "[secret]", BRANCH: "main" } },
    ]);
  });
});

describe("models", () => {
  test("shows prices, aliases and what each model needs", async () => {
    const { code, stdout } = await new Scene().naisys(["models"], undefined, { env: { ANTHROPIC_API_KEY: "" } });
    expect(code).toBe(0);
    expect(stdout).toMatch(/^anthropic\/\S+ +\d.* needs ANTHROPIC_API_KEY +.*claude3opus/m);
    expect(stdout).toMatch(/^openai\/\S+ +\d.* ready/m);
  });

  test("a key withheld from the folder's endpoint is explained, and counts as missing", async () => {
    const scene = new Scene();
    scene.write(".env", "OPENAI_BASE_URL=http://127.0.0.1:9/v1");
    const { stdout, stderr } = await scene.naisys(["models", "--json"], undefined, { env: { OPENAI_BASE_URL: "" } });
    expect(stderr).toContain("Withholding your OPENAI_API_KEY");
    expect(stdout + stderr).not.toContain(KEYS.OPENAI_API_KEY);
    expect(JSON.parse(stdout).models.find(({ name }) => name.startsWith("openai/")).needs).toBe("OPENAI_API_KEY");
  });
});

test.each([
  ['process.versions, "node", { value: "20.18.3" }', /Node 20\.18\.3 is too old.*20\.19/],
  ['process, "platform", { value: "win32" }', /WSL/],
])("the launcher explains what it cannot run on: %s", (pretence, message) => {
  const preload = new Scene().write("pretend.cjs", `Object.defineProperty(${pretence});`);
  const { status, stderr } = spawnSync(process.execPath, ["--require", preload, BIN, "--version"], {
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test("every bundled package's licence text is shipped", () => {
  const [, ...notices] = readFileSync(join(ROOT, "dist/THIRD-PARTY-LICENSES.txt"), "utf8").split(
    `\n\n${"-".repeat(80)}\n\n`,
  );
  expect(notices).toContainEqual(expect.stringMatching(/^yaml /));
  expect(notices.filter((notice) => !/copyright/i.test(notice))).toEqual([]);
});

test("the example that fixes tests is not done until they pass", async () => {
  const scene = new Scene();
  scene.write("project/package.json", JSON.stringify({ scripts: { test: "test -f fixed" } }));
  const args = ["run", join(ROOT, "agents/fix-tests.yaml"), "--model", "local", "--cwd", "project"];
  const { code, stdout } = await scene.naisys(args, ["completetask early", "touch fixed", "completetask mended"], {
    env: { npm_config_update_notifier: "false" },
  });
  expect([code, stdout]).toEqual([0, "mended\n"]);
});

test("the bootstrap builds only when a source changed or the last build failed, and leaves linked packages alone", () => {
  const scene = new Scene();
  for (const name of ["bin", "scripts", "package.json"])
    cpSync(join(ROOT, name), join(scene.folder, name), { recursive: true });
  for (const name of ["dist", "elsewhere"]) mkdirSync(join(scene.folder, name));
  symlinkSync("elsewhere", join(scene.folder, "node_modules"));
  scene.write("scripts/build.js", 'await import("../src/main.js");');
  const bootstrap = (source) => {
    scene.write("src/main.js", source);
    const { status, stdout, stderr } = spawnSync(process.execPath, [join(scene.folder, "scripts/bootstrap.js")], {
      encoding: "utf8",
      env: {},
    });
    return [status, stdout, stderr.includes("Building")];
  };
  expect(["1", "1", "2", "throw 3", "throw 3"].map(bootstrap)).toEqual([
    [0, "", true],
    [0, "", false],
    [0, "", true],
    [1, "", true],
    [1, "", true],
  ]);
  expect(readdirSync(join(scene.folder, "elsewhere"))).toEqual([]);
});
