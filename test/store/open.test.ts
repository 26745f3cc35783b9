import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { UsageError } from "../../src/base/errors.js";
import { databaseFolder } from "../../src/store/open.js";
import { addressOf } from "../../src/store/sql/listeners.js";
import { loadDriver } from "../../src/store/sqlite/driver.js";
import { databaseFile } from "../../src/store/sqlite/files.js";
import { runSql } from "../support/postgres.js";
import { until } from "../support/scene.js";
import { note, onBothDatabases, profile, request, World } from "./world.js";

function connect(world) {
  const db = new (loadDriver())(databaseFile(world.options.dataFolder));
  onTestFinished(() => void db.close());
  return db;
}

onBothDatabases((newWorld) => {
  test("several processes create the schema at once, and each ends by itself after closing", async () => {
    const world = await newWorld();
    const peers = Array.from({ length: 6 }, () => world.peer("open"));
    expect(await Promise.all(peers.map(({ ended }) => ended))).toEqual([0, 0, 0, 0, 0, 0]);
    expect(peers[0].said).toEqual([{ loadedPg: world.options.databaseUrl !== undefined }]);
    expect(await (await world.open()).mail.undelivered("a", 9)).toHaveLength(6);
  });

  test("a newer schema is refused", async () => {
    const world = await newWorld();
    await (await world.open()).close();
    const { databaseUrl } = world.options;
    if (databaseUrl) await runSql(databaseUrl, "insert into naisys.migrations values (99)");
    else connect(world).pragma("user_version = 99");
    await expect(world.open()).rejects.toThrow(UsageError);
    await expect(world.open()).rejects.toThrow(/newer naisys \(schema 99.*Upgrade/);
  });
});

test("all of SQLite's files are private and in one folder", async () => {
  const world = new World();
  const store = await world.open();
  await store.agents.acquire(profile("al"));
  await store.mail.send({ from: "a", to: ["../../al"], subject: "", body: "" });
  const { dataFolder } = world.options;
  expect(readdirSync(dataFolder).map((name) => join(dataFolder, name))).toEqual([databaseFolder(dataFolder)]);
  const names = readdirSync(dataFolder, { recursive: true });
  expect(names).toContain("database/naisys.db-wal");
  expect(names.filter((name) => statSync(join(dataFolder, name)).mode & 0o077)).toEqual([]);
});

test.each([
  ["not a database", () => Buffer.from("just some text, ".repeat(100))],
  ["overwritten", (bytes) => bytes.fill(0xff, 200)],
  ["cut short", (bytes) => bytes.subarray(0, 5000)],
])("a file that is %s is explained and left as it is", async (_, damage) => {
  const world = new World();
  await (await world.open()).close();
  const file = databaseFile(world.options.dataFolder);
  const damaged = damage(readFileSync(file));
  writeFileSync(file, damaged);
  await expect(world.open().then(({ agents }) => agents.list())).rejects.toThrow(/naisys\.db: .*damaged: restore/);
  expect(readFileSync(file).equals(damaged)).toBe(true);
});

test("a data folder that cannot be made is explained", async () => {
  const world = new World();
  const dataFolder = join(world.options.dataFolder, "file");
  writeFileSync(dataFolder, "");
  await expect(world.open({ dataFolder })).rejects.toThrow("Set NAISYS_FOLDER");
});

test("a missing native module is explained", async () => {
  const peer = new World().peer("open");
  await peer.ended;
  const options = { encoding: "utf8" };
  const { stderr } = spawnSync(process.execPath, ["--no-addons", ...peer.child.spawnargs.slice(1)], options);
  expect(stderr).toMatch(/SQLite \(the package better-sqlite3.*did not load.*\nInstall naisys again/);
});

test("writes wait in order while another process holds the lock, and reads go on", async () => {
  const world = new World();
  const onNotice = vi.fn();
  const { agents, journal } = await world.open({ onNotice });
  const lease = await agents.acquire(profile("al"));
  const other = connect(world).exec("begin immediate");
  const first = lease.commit({ events: [note("first")] });
  await until(() => onNotice.mock.calls.length, "told of the wait");
  expect(await journal.read("al")).toEqual([]);
  other.exec("rollback");
  await Promise.all([first, lease.commit({ events: [note("second")] })]);
  expect((await journal.read("al")).map(({ event }) => event.text)).toEqual(["first", "second"]);
  expect(onNotice.mock.calls.flat()).toEqual([expect.stringContaining("has locked"), "The database is back."]);
});

test("a dead holder whose pid now belongs to a live process is dead, and its file is cleared away", async () => {
  const world = new World();
  const peer = world.peer("hold", profile("al"), request(1));
  await until(() => peer.said.length, "holding");
  await peer.kill();
  connect(world).exec(`update agents set pid = ${process.pid}, host = 'elsewhere'`);
  const { agents } = await world.open();
  expect((await agents.acquire(profile("al"))).movedFrom).toBe("elsewhere");
  expect(readdirSync(join(databaseFolder(world.options.dataFolder), "holders"))).toHaveLength(1);
});

test("a sender that dies between committing and ringing still wakes the reader", async () => {
  const world = new World();
  const store = await world.open();
  const topic = { kind: "inbox", agent: "al" };
  await store.control.send("al", { kind: "stop" });
  const listener = vi.fn();
  store.watch(topic, listener);
  utimesSync(join(databaseFolder(world.options.dataFolder), "bells/inbox", `${addressOf(topic)}.soon`), 1, 1);
  await until(() => listener.mock.calls.length, "woken");
  expect(listener).toHaveBeenCalledOnce();
});

test("where changes cannot be watched, watchers are told and still woken", async () => {
  const world = new World();
  const [onNotice, listener] = [vi.fn(), vi.fn()];
  const store = await world.open({ onNotice });
  const bells = join(databaseFolder(world.options.dataFolder), "bells");
  rmSync(bells, { recursive: true, force: true });
  writeFileSync(bells, "");
  store.watch({ kind: "journal" }, listener);
  await until(() => listener.mock.calls.length, "woken");
  expect(onNotice).toHaveBeenCalledWith(expect.stringContaining("Cannot watch"));
});
