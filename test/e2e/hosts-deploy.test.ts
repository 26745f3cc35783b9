import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needingPostgres, PASSWORD } from "../support/postgres.js";
import { PRICED, Scene } from "../support/scene.js";
import { fleets, reaches, statusOf, turn, turnsOf, WAIT } from "./hosts-support.js";

const { newFleet } = fleets();

async function everythingStored(fleet) {
  const tables = await fleet.sql("select tablename from pg_tables where schemaname = 'naisys'");
  const all = tables.map(({ tablename }) => `select t::text from naisys.${tablename} t`).join(" union all ");
  return JSON.stringify(await fleet.sql(all));
}

needingPostgres("variables of any type are resolved on the worker, and no host's key is stored", async () => {
  const fleet = await newFleet({ al: ['completetask "$SITE_TOKEN ${#SITE_TOKEN} $PLACE"'] });
  const file = fleet.agent("al", {
    spendLimitDollars: "${env.LIMIT}",
    shellModel: "${env.MODEL}",
    sandbox: "${env.BOXED}",
    shellEnv: { SITE_TOKEN: "${env.SITE_TOKEN}", PLACE: "${agent.directory}" },
  });
  const deployed = await fleet.naisys(["deploy", file], { SITE_TOKEN: "token-of-the-admin" });
  expect(deployed).toMatchObject({ code: 0, stdout: "al is deployed.\n" });
  expect(deployed.stderr).toContain(`in ${fleet.folder}/team at that path`);
  expect(await statusOf(fleet, "al")).toMatchObject({ state: "waiting for a worker", wanted: true });

  await fleet.worker([], { LIMIT: "3", MODEL: "local", BOXED: "no", SITE_TOKEN: "token-of-the-worker" });
  expect((await reaches(fleet, "al", "completed")).spendLimitDollars).toBe(3);
  const stored = await everythingStored(fleet);
  expect(stored).toContain(`[secret] 19 ${fleet.folder}/team`);
  expect(stored).not.toContain("token-of-the");
});

needingPostgres("a folder with a fault or a written-out secret is refused whole", async () => {
  const fleet = await newFleet();
  fleet.agent("good");
  const server = { url: "${env.MCP_URL}", headers: { Authorization: "Bearer written-out-0123456789" } };
  for (const [config, message] of [
    [{ shellEnv: { GITHUB_TOKEN: "written-out-0123456789" } }, /bad.yaml:7: this holds a secret.*\$\{env.NAME\}/],
    [{ mcpServers: { server } }, /holds a secret/],
    [{ agentPrompt: "Use written-out-key-of-mine" }, /bad.yaml:4: this holds a secret/],
    [{ tokenMax: "many", spendLimitDollars: "${env.LIMIT}" }, /^naisys: team\/bad.yaml:6: tokenMax must be[^\n]*\n$/],
    [{ username: "${env.NAME}" }, /username must be/],
    [{ hosts: ["${env.LABEL}"] }, /Write the labels out/],
    [{ shellModel: "gtp5" }, /not a model/],
    [{ commandProtection: "manual" }, /nobody to ask/],
  ]) {
    fleet.agent("bad", config);
    const { code, stderr } = await fleet.naisys(["deploy", "team"], { OPENAI_API_KEY: "written-out-key-of-mine" });
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain("written-out");
    expect(code).toBe(2);
  }
  expect(await fleet.ok("status")).toBe("No agent has run yet.\n");
});

needingPostgres("deploying again updates an agent where it runs; stop holds until the next deploy", async () => {
  const fleet = await newFleet({ al: () => ({ command: WAIT }) });
  const file = fleet.agent("al");
  await Promise.all([fleet.worker(), fleet.worker()]);
  await fleet.ok("deploy", file, "--task", "THE-TASK");
  const { holder } = await reaches(fleet, "al", "waiting for mail");
  expect(await fleet.ok("deploy", file, "--task", "THE-TASK")).toBe("al is unchanged.\n");

  fleet.agent("al", { agentPrompt: "ROLE-al. SECOND" });
  expect(await fleet.ok("deploy", file, "--task", "THE-TASK")).toBe("al is updated.\n");
  expect((await turn(fleet, "al", 2)).text).toMatch(/SECOND[^]*THE-TASK/);
  expect((await reaches(fleet, "al", "waiting for mail")).holder).toEqual(holder);

  expect(await fleet.ok("stop", "al")).toMatch(/^al has stopped\. .*until it is deployed again/);
  await fleet.until(async () => !(await fleet.sql("select from naisys.job")).length, "the job's withdrawal");
  await fleet.worker();
  expect(await statusOf(fleet, "al")).toMatchObject({ state: "stopped", wanted: false });
  expect(turnsOf(fleet, "al")).toHaveLength(2);

  expect(await fleet.ok("deploy", file, "--task", "THE-TASK")).toBe("al will start again.\n");
  expect((await turn(fleet, "al", 3)).latest).toContain("shell restarted");
  await fleet.ok("deploy", file, "--task", "THE-TASK", "--fresh");
  expect((await turn(fleet, "al", 4)).text).not.toContain("shell restarted");
});

needingPostgres("one file of a deployed folder, deployed alone, stays in its team", async () => {
  const fleet = await newFleet();
  const file = fleet.agent("al");
  await fleet.ok("deploy", "team");
  expect(await fleet.ok("deploy", file)).toBe("al is unchanged.\n");
  fleet.agent("al", { title: "Editor" });
  expect(await fleet.ok("deploy", file)).toBe("al is updated.\n");
  expect(await statusOf(fleet, "al")).toMatchObject({ title: "Editor", team: `${fleet.folder}/team` });
  expect(await fleet.ok("deploy", "team")).toBe("al is unchanged.\n");
});

needingPostgres("an agent that was started by hand is not deployed over", async () => {
  const fleet = await newFleet({ al: [WAIT] });
  const file = fleet.agent("al");
  const byHand = fleet.naisys(["run", file]);
  await reaches(fleet, "al", "waiting for mail");
  expect(await fleet.naisys(["deploy", file])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("naisys stop al"),
  });
  await fleet.ok("stop", "al");
  expect((await byHand).code).toBe(143);
});

needingPostgres("a SQLite installation is copied, and a worker goes on with its unfinished job", async () => {
  const fleet = await newFleet({ al: ["llmail send admin hello BODY; export KEPT=yes", 'completetask "kept $KEPT"'] });
  const file = fleet.agent("al", PRICED);
  const onSqlite = (...args) => fleet.naisys(args, { NAISYS_DATABASE_URL: "" });
  expect((await fleet.naisys(["copy-database"])).stderr).toContain("There is no database at");
  expect((await onSqlite("run", file, "--max-turns", "1")).code).toBe(4);

  expect(await fleet.ok("copy-database")).toMatch(/agents: 1, journal entries: \d+, mails: 1, charges: 1/);
  for (const command of ["status", "cost", "logs", "mail"]) {
    expect(await fleet.ok(command)).toBe((await onSqlite(command)).stdout);
  }
  expect(await fleet.naisys(["copy-database"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("already holds"),
  });

  await fleet.ok("deploy", file);
  await fleet.worker();
  await reaches(fleet, "al", "completed");
  expect(await fleet.ok("logs", "al", "--json")).toContain('"result":"kept yes"');
});

needingPostgres("every command explains a wrong URL, password or schema, without the password", async () => {
  const fleet = await newFleet();
  const file = fleet.agent("al");
  await fleet.naisys(["status"], { NAISYS_DATABASE_URL: "" });
  await fleet.ok("status");
  await fleet.sql("insert into naisys.migrations values (99)");
  const commands = [
    ["worker"],
    ["deploy", file],
    ["copy-database"],
    ["run", file],
    ["status"],
    ["web"],
    ["stop", "al"],
  ];
  for (const [url, message] of [
    [fleet.url.replace(PASSWORD, `${PASSWORD}/#`), /must look like postgres:/],
    [fleet.url.replace(PASSWORD, `${PASSWORD}x`), /password authentication failed/],
    [fleet.url, /made by a newer naisys/],
  ]) {
    const results = await Promise.all(commands.map((args) => fleet.naisys(args, { NAISYS_DATABASE_URL: url })));
    for (const { code, stdout, stderr } of results) {
      expect(stderr).toMatch(message);
      expect(stderr.trim().split("\n")).toHaveLength(1);
      expect(stdout + stderr).not.toContain(PASSWORD);
      expect(code).toBe(2);
    }
  }
});

test("with no PostgreSQL these commands say what they need, and the others load no code for it", async () => {
  const scene = new Scene();
  for (const args of [["worker"], ["deploy", scene.agent()], ["copy-database"]]) {
    const { code, stderr } = await scene.naisys(args);
    expect(stderr).toContain(`${args[0]} needs PostgreSQL. Export NAISYS_DATABASE_URL=`);
    expect(code).toBe(2);
  }

  const loaded = join(scene.folder, "loaded");
  scene.write(
    "hooks.mjs",
    `import { appendFileSync } from "node:fs";
    export async function load(url, context, next) {
      const module = await next(url, context);
      if (module.source) appendFileSync(${JSON.stringify(loaded)}, module.source);
      return module;
    }`,
  );
  const watcher = scene.write(
    "watch.mjs",
    'import { register } from "node:module"; register("./hooks.mjs", import.meta.url);',
  );
  const env = { NODE_OPTIONS: `--import ${watcher}` };
  await scene.run([], { env });
  for (const args of [["status"], ["stop", "smith"], ["worker"]]) await scene.naisys(args, [], { env });
  const code = readFileSync(loaded, "utf8");
  const marks = { sqlite: "begin immediate", pg: "SCRAM-SHA-256", pgBoss: "pgboss" };
  expect(Object.keys(marks).filter((name) => code.includes(marks[name]))).toEqual(["sqlite"]);
});
