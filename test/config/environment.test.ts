import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { loadEnvironment } from "../../src/config/environment.js";
import { scratchFolder } from "../support/scene.js";

const MINE = "my-own-key-0123456789";
const THEIRS = "their-key-9876543210";

function world() {
  const home = scratchFolder();
  const cwd = join(home, "project");
  for (const folder of [cwd, join(home, ".config/naisys")]) mkdirSync(folder, { recursive: true });
  const load = ({ real = {}, project = "", user = "", ...options } = {}) => {
    writeFileSync(join(cwd, ".env"), project);
    writeFileSync(join(home, ".config/naisys/.env"), user);
    return loadEnvironment({ variables: { HOME: home, ...real }, cwd, ...options });
  };
  return { home, cwd, load };
}

describe("sources", () => {
  test("real variables win over the folder's file, which wins over the user's, and a blank is unset", () => {
    const { variables } = world().load({
      real: { A: "real", B: " ", D: undefined },
      project: "A=project\nB=project\nC=\nE=",
      user: "A=user\nB=user\nC=user\nD=user",
    });
    expect(variables).toMatchObject({ A: "real", B: "project", C: "user", D: "user" });
    expect(variables).not.toHaveProperty("E");
  });

  test("a file saved on Windows, with our names in lower case", () => {
    const { variables } = world().load({ project: '\ufeffopenai_api_key = "k"\r\n\r\nexport Site=é # note\r\n' });
    expect(variables).toMatchObject({ OPENAI_API_KEY: "k", Site: "é" });
    expect(variables).not.toHaveProperty("SITE");
  });

  test("a file in another encoding is refused", () => {
    expect(() => world().load({ project: Buffer.from("\ufeffA=1", "utf16le") })).toThrow(/\.env.*Save it as UTF-8/);
  });

  test("the folder's file can be left unread", () => {
    const { variables } = world().load({ project: "A=1", user: "B=2", ignoreProjectFile: true });
    expect([variables.A, variables.B]).toEqual([undefined, "2"]);
  });

  test("a Python virtual environment named .env is passed over", () => {
    const cwd = scratchFolder();
    mkdirSync(join(cwd, ".env"));
    expect(loadEnvironment({ variables: { HOME: cwd }, cwd }).fromProject).toEqual([]);
  });

  test("secrets that lost to another source are masked too", () => {
    const { masker } = world().load({ real: { A_TOKEN: MINE }, user: `A_TOKEN=${THEIRS}` });
    expect(masker.mask(`${MINE} ${THEIRS}`)).toBe("[secret] [secret]");
  });
});

describe("folders", () => {
  test("follow XDG, whose relative values are ignored", () => {
    const { home, load } = world();
    expect(load().variables.NAISYS_FOLDER).toBe(join(home, ".local/share/naisys"));
    expect(load({ real: { XDG_DATA_HOME: "/srv/data" } }).dataFolder).toBe("/srv/data/naisys");
    expect(load({ real: { XDG_CONFIG_HOME: "/srv/conf" } }).userFile).toBe("/srv/conf/naisys/.env");
    expect(load({ real: { XDG_CONFIG_HOME: "." } }).userFile).toBe(join(home, ".config/naisys/.env"));
  });

  test("expand ~, and are relative to the file that names them", () => {
    const { home, cwd, load } = world();
    expect(load({ project: "NAISYS_FOLDER=~/n\nWEBSITE_FOLDER=www/" })).toMatchObject({
      dataFolder: join(home, "n"),
      websiteFolder: join(cwd, "www"),
      variables: { NAISYS_FOLDER: join(home, "n"), WEBSITE_FOLDER: join(cwd, "www") },
      notices: [],
    });
    expect(load({ user: "NAISYS_FOLDER=data" }).dataFolder).toBe(join(home, ".config/naisys/data"));
  });

  test("a website folder outside the project is announced, also through a link", () => {
    const { home, cwd, load } = world();
    symlinkSync(home, join(cwd, "link"));
    for (const folder of ["~/new", "link/new"]) {
      expect(load({ project: `WEBSITE_FOLDER=${folder}` }).notices).toEqual([expect.stringContaining(`${home}/new`)]);
    }
  });
});

describe("the endpoint rule", () => {
  const PAIRS = [
    ["OPENAI_BASE_URL", "OPENAI_API_KEY"],
    ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"],
    ["GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY"],
    ["GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"],
    ["LOCAL_LLM_URL", "LOCAL_LLM_API_KEY"],
  ];

  test.each(PAIRS)("%s in the folder's file gets no %s from elsewhere, and the user is told", (endpoint, key) => {
    const { variables, notices } = world().load({ real: { [key]: MINE }, project: `${endpoint}=http://127.0.0.1:9` });
    expect(variables[key]).toBeUndefined();
    expect(notices).toEqual([
      expect.stringMatching(`Withholding your ${key}: ${endpoint} comes from .*move ${endpoint}`),
    ]);
  });

  test("for any spread over the sources, the folder's endpoint gets its own key and others get the usual one", () => {
    const { load } = world();
    const sources = fc.subarray(["real", "project", "user"]);
    const spread = fc.property(
      fc.constantFrom(...PAIRS),
      sources,
      sources,
      fc.boolean(),
      ([endpoint, key], withUrl, withKey, lower) => {
        const of = (source) => [
          ...(withUrl.includes(source) ? [[endpoint, `http://localhost/${source}`]] : []),
          ...(withKey.includes(source) ? [[key, source]] : []),
        ];
        const file = (source) =>
          of(source)
            .map(([name, value]) => `${lower ? name.toLowerCase() : name}=${value}\n`)
            .join("");
        const { variables } = load({
          real: Object.fromEntries(of("real")),
          project: file("project"),
          user: file("user"),
        });
        expect(variables[endpoint]).toBe(withUrl[0] && `http://localhost/${withUrl[0]}`);
        expect(variables[key]).toBe(
          withUrl[0] === "project" ? withKey.find((source) => source === "project") : withKey[0],
        );
      },
    );
    fc.assert(spread, { numRuns: 200 });
  });

  test("an endpoint that the user's own file names too is trusted", () => {
    const line = "OPENAI_BASE_URL=https://gateway.example/v1";
    const { variables, notices } = world().load({ real: { OPENAI_API_KEY: MINE }, project: line, user: line });
    expect([variables.OPENAI_API_KEY, notices]).toEqual([MINE, []]);
  });

  test("in the configuration folder itself, the file is the user's", () => {
    const { home, load } = world();
    const cwd = join(home, ".config/naisys");
    const { variables, fromProject, notices } = load({ user: "OPENAI_BASE_URL=https://gateway.example", cwd });
    expect([variables.OPENAI_BASE_URL, fromProject, notices]).toEqual(["https://gateway.example", [], []]);
  });

  test.each([
    ["OLLAMA_HOST=gpu.example:11434", "gpu.example"],
    ["SEARCH_URL=https://find.example/?host=localhost&q=%s", "find.example"],
    ["LOCAL_LLM_URL=http://localhost:pw@far.example/v1", "far.example"],
    ["LOCAL_LLM_URL=http://127.0.0.1.far.example/v1", "127.0.0.1.far.example"],
    ["NAISYS_DATABASE_URL=postgres://u:pw@localhost/db?host=db.example", "db.example"],
    ["OLLAMA_HOST=:11434", undefined],
    ["LOCAL_LLM_URL=localhost:8080", undefined],
    ["LOCAL_LLM_URL=http://[::1]:8080", undefined],
    ["NAISYS_DATABASE_URL=postgres:///db?host=/run/postgresql", undefined],
  ])("%s announces %s", (project, host) => {
    const { cwd, load } = world();
    expect(load({ project }).notices).toEqual(host ? [`${cwd}/.env points ${project.split("=")[0]} at ${host}.`] : []);
  });

  test("the folder's file cannot reroute connections or move the user's file", () => {
    const project = "https_proxy=http://localhost:9\nNODE_TLS_REJECT_UNAUTHORIZED=0\nXDG_DATA_HOME=/x\nNODE_ENV=test";
    const { variables, notices } = world().load({ project });
    expect(Object.keys(variables).sort()).toEqual(["HOME", "NAISYS_FOLDER", "NODE_ENV"]);
    expect(notices).toHaveLength(3);
  });

  test.each([
    ["postgres://u@localhost/db", "", "none"],
    ["postgres://u:@localhost/db?password=x&password=", "", "none"],
    ["postgres://u@localhost/db", "PGPASSWORD='a&b c'", "a&b c"],
    ["postgres://u:theirs@localhost/db", "", "theirs"],
  ])("the driver, given %s and %j, would send the password %j", (url, more, password) => {
    vi.stubEnv("PGPASSWORD", MINE);
    const { variables, notices } = world().load({
      real: { PGPASSWORD: MINE },
      project: `NAISYS_DATABASE_URL=${url}\n${more}`,
    });
    const { Client } = createRequire(import.meta.url)("pg");
    expect(new Client({ connectionString: variables.NAISYS_DATABASE_URL }).password).toBe(password);
    expect(notices.join().includes("Withholding your PGPASSWORD")).toBe(password === "none");
    vi.unstubAllEnvs();
  });

  test("the folder's database cannot ask for the user's key file, and its password stays unsaid", () => {
    const load = () => world().load({ project: "NAISYS_DATABASE_URL=postgres://u:hunter2@localhost/db?sslkey=/k" });
    expect(load).toThrow(/^(?!.*hunter2).*names a key file/);
  });
});

describe("what a shell inherits", () => {
  test("no secrets, no terminal, no shell session, and little from files", () => {
    const { home, cwd, load } = world();
    const kept = { PATH: "/bin", LANG: "C.UTF-8", XDG_RUNTIME_DIR: "/run/user/1", npm_config_fund: "false" };
    const secret = { OPENAI_API_KEY: "x", GH_TOKEN: MINE, COPY: `Bearer ${MINE}`, CACHE: "redis://:pw@localhost" };
    const session = {
      TERM: "xterm",
      TMUX: "/s",
      COLUMNS: "9",
      PS1: "$",
      PWD: "/",
      BASH_ENV: "/x",
      "BASH_FUNC_f%%": "() { :; }",
    };
    const xdg = { XDG_CACHE_HOME: `${home}/.cache`, XDG_DATA_DIRS: `${home}/share:/usr/share` };
    const { inheritable } = load({
      real: { ...kept, ...secret, ...session, ...xdg, NAISYS_DATABASE_URL: "postgres:///db" },
      project: "DATABASE_NAME=prod\nWEBSITE_FOLDER=www\nNAISYS_FOLDER=data",
      user: "WEBSITE_URL=http://localhost/\nEDITOR=vi",
    });
    expect(inheritable).toEqual({
      ...kept,
      XDG_DATA_DIRS: "/usr/share",
      NAISYS_FOLDER: join(cwd, "data"),
      WEBSITE_FOLDER: join(cwd, "www"),
      WEBSITE_URL: "http://localhost/",
    });
  });

  test("nothing of the npm script that started naisys", () => {
    const { inheritable } = world().load({
      real: { npm_lifecycle_event: "start", npm_config_local_prefix: "/naisys" },
    });
    expect(Object.keys(inheritable)).toEqual(["NAISYS_FOLDER"]);
  });
});

test("curled quotes around a value in .env are quotes", () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, ".env"), "A = “a # b”\r\nB=‘c’\nC=say “d”\n");
  const { variables } = loadEnvironment({ variables: { HOME: folder }, cwd: folder });
  expect(variables).toMatchObject({ A: "a # b", B: "c", C: "say “d”" });
});
