import { once } from "node:events";
import { connect, createServer } from "node:net";
import pg from "pg";
import { expect, onTestFinished, vi } from "vitest";
import { UsageError } from "../../src/base/errors.js";
import { copyStore } from "../../src/store/open.js";
import { needingPostgres as test, PASSWORD, runSql, sharedPostgres } from "../support/postgres.js";
import { startRelay } from "../support/relay.js";
import { until } from "../support/scene.js";
import { AWKWARD, billed, note, profile, request, World } from "./world.js";

const postgres = sharedPostgres();
const newWorld = async () => new World(await (await postgres()).newDatabase());
const LETTER = { from: "bob", to: ["al"], subject: "s", body: AWKWARD };

/** A network in front of the database. `fault` is what befalls the next commit. */
async function unreliable(world) {
  const url = new URL(world.options.databaseUrl);
  const { port } = url;
  const network = {};
  const sockets = [];
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ port, host: "127.0.0.1", noDelay: true });
    let fault;
    for (const socket of [client, server]) sockets.push(socket.on("error", () => {}));
    server.on("data", (data) => (fault ? client.destroy() : client.write(data)));
    server.on("close", () => client.destroy());
    client.on("close", () => fault === "late" || server.destroy());
    client.on("data", (data) => {
      if (data.includes("commit\0")) [fault, network.fault] = [network.fault, undefined];
      if (fault === "unsent" || fault === "late") client.destroy();
      else server.write(data);
      if (fault === "late") setTimeout(() => server.end(data), 100);
    });
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });
  url.port = proxy.address().port;
  return Object.assign(network, { store: await world.open({ databaseUrl: url.href }) });
}

test.each(["unsent", "unanswered", "late"])("writes whose commit is %s happen exactly once", async (fault) => {
  const network = await unreliable(await newWorld());
  const { agents, journal, mail, spending } = network.store;
  const despiteFault = async (write) => {
    network.fault = fault;
    const result = await write();
    expect(network.fault).toBeUndefined();
    return result;
  };
  const lease = await despiteFault(() => agents.acquire(profile("al")));
  expect(await despiteFault(() => lease.commit({ events: [note("a")] }))).toEqual(await journal.read("al"));
  expect([await despiteFault(() => mail.send(LETTER))]).toEqual(await mail.undelivered("al", 9));
  const ledger = lease.ledger("al");
  const { id } = await despiteFault(() => ledger.reserve(request(60)));
  await despiteFault(() => ledger.settle(id, billed(10)));
  await lease.release();
  expect(await spending.report()).toMatchObject([{ calls: 1, amount: 10 }]);
  expect(await journal.read("al")).toHaveLength(1);
});

test("operations wait out a crash of the server, and leases, reservations and watchers outlive it", async () => {
  const [server, world] = [await postgres(), await newWorld()];
  const [onNotice, listener] = [vi.fn(), vi.fn()];
  const [here, there] = [await world.open({ onNotice }), await world.open()];
  const lease = await here.agents.acquire(profile("al"));
  const { id } = await lease.ledger("al").reserve(request(60));
  here.watch({ kind: "inbox", agent: "al" }, listener);
  await until(() => listener.mock.calls.length, "listening");

  await server.stop({ crash: true });
  listener.mockClear();
  const waiting = [
    lease.commit({ events: [note("1")] }),
    lease.commit({ events: [note("2")] }),
    there.mail.send(LETTER),
  ];
  await until(() => onNotice.mock.calls.length, "told of the absence");
  await server.start();
  await Promise.all(waiting);
  await until(() => listener.mock.calls.length, "woken");
  const locks = "select from pg_locks where locktype = 'advisory' and mode = 'ShareLock'";
  await until(async () => (await runSql(server.url(), locks)).length, "holding again");

  await expect(there.agents.acquire(profile("al"))).rejects.toThrow("already running");
  await lease.ledger("al").settle(id, billed(5));
  expect(await there.spending.spent("al")).toBe(5);
  expect((await there.journal.read("al")).map(({ event }) => event.text)).toEqual(["1", "2"]);
  expect(await here.mail.undelivered("al", 9)).toHaveLength(1);
  expect(onNotice.mock.calls.flat()).toEqual([expect.stringMatching(/is away.*Waiting/), "The database is back."]);
  expect(onNotice.mock.calls.join()).not.toContain(PASSWORD);
});

test("closing does not report an absent server as back", async () => {
  const onNotice = vi.fn();
  const store = await (await newWorld()).open({ onNotice });
  await store.agents.acquire(profile("al"));
  await (await postgres()).stop();
  await until(() => onNotice.mock.calls.length, "told of the absence");
  await store.close();
  expect(onNotice.mock.calls.flat()).toEqual([expect.stringContaining("is away")]);
});

test("closing ends the wait for a server that is down", async () => {
  const store = await (await newWorld()).open();
  await store.agents.acquire(profile("al"));
  await (await postgres()).stop();
  await Promise.all([expect(store.mail.send(LETTER)).rejects.toThrow("closed while waiting"), store.close()]);
});

test("closing ends the wait for a server that has fallen silent", async () => {
  const world = await newWorld();
  const relay = await startRelay(world.options.databaseUrl);
  const store = await world.open({ databaseUrl: relay.url });
  await store.agents.acquire(profile("al"));
  relay.stall();
  await Promise.all([expect(store.mail.send(LETTER)).rejects.toThrow("closed while waiting"), store.close()]);
});

test("a holder that freezes inside a transaction is still evicted", async () => {
  const world = await newWorld();
  const { agents, journal } = await world.open();
  const peer = world.peer("freeze", profile("al"));
  await until(() => peer.said.length, "frozen");
  const lease = await agents.acquire(profile("al"), { takeOver: true });
  await lease.commit({ events: [note("new")] });
  peer.child.kill("SIGCONT");
  await peer.ended;
  expect(peer.said).toEqual(["freezing", "LeaseLostError"]);
  expect(await journal.read("al")).toMatchObject([{ seq: 1, event: note("new") }]);
});

test("the transactions of a holder that is cut off do not take turns at keeping an account locked", async () => {
  const world = await newWorld();
  const { databaseUrl } = world.options;
  const relay = await startRelay(databaseUrl);
  const ledger = (await world.open({ databaseUrl: relay.url })).spending.ledger("al");
  const blocker = new pg.Client(databaseUrl);
  await blocker.connect();
  await blocker.query("begin; select pg_advisory_xact_lock(hashtextextended('naisys account al', 0))");
  const count = async (condition) =>
    (await runSql(databaseUrl, `select from pg_stat_activity where ${condition}`)).length;
  const reserving = Promise.all(Array.from({ length: 6 }, () => ledger.reserve(request(10))));
  await until(async () => (await count("wait_event = 'advisory'")) === 6, "all waiting");
  relay.stall();
  await blocker.end();

  await until(async () => (await count("wait_event = 'advisory'")) === 0, "none waiting");
  // One that got the lock would have been ended for its silence, rather than be left to roll back.
  await until(() => count("state = 'idle in transaction (aborted)'"), "the others having given up");
  relay.resume();
  expect((await reserving).map(({ state }) => state)).toEqual(Array(6).fill("granted"));
  expect(await runSql(databaseUrl, "select from naisys.reservations")).toHaveLength(6);
});

test("a host whose clock is wrong cannot empty a rolling window", async () => {
  const world = await newWorld();
  const limit = { amount: 100, windowMs: 3_600_000 };
  const ledger = (await world.open()).spending.ledger("al");
  await ledger.settle((await ledger.reserve(request(90, limit))).id, billed(90));
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 10 * limit.windowMs });
  onTestFinished(() => vi.useRealTimers());
  const answer = await (await world.open()).spending.ledger("al").reserve(request(90, limit));
  expect(answer).toMatchObject({ state: "exhausted", spent: 90 });
  expect(Math.round((answer.freesAt - Date.now()) / limit.windowMs)).toBe(1);
});

test("a wrong URL, password or database is explained without the password", async () => {
  const server = await postgres();
  const at = `@127.0.0.1:${server.port}`;
  const latin = await server.newDatabase("encoding latin1 template template0");
  const refusal = async (url) => {
    const error = await new World(url).open().catch((error) => error);
    expect(error).toBeInstanceOf(UsageError);
    expect(`${error.stack}${JSON.stringify(error)}`).not.toMatch(new RegExp(`hunter2|${PASSWORD}`));
    return error.message;
  };
  expect(await refusal(`postgres://naisys:hunter2${at}/postgres`)).toContain("password authentication failed");
  expect(await refusal(`postgres://naisys${at}/postgres?password=hunter2`)).toContain("password authentication failed");
  expect(await refusal(server.url("absent"))).toContain('"absent" does not exist');
  expect(await refusal(`${server.url()}?sslrootcert=/absent.pem`)).toContain("absent.pem");
  expect(await refusal(latin)).toContain("UTF8");
  for (const start of ["mysql://a:hunter2", "a:hunter2", "postgres://a:1/hunter2", "postgres://a:1#hunter2"]) {
    expect(await refusal(`${start}${at}/postgres`)).toContain("must look like");
  }
  await server.stop();
  expect(await refusal(server.url())).toContain("the server is running");
});

test("a SQLite installation is copied whole, once its agents have stopped, and only into an empty database", async () => {
  const [source, target] = [new World(), await newWorld()];
  const copy = () => copyStore(source.options.dataFolder, target.options.databaseUrl);
  await expect(copy()).rejects.toThrow("no database");
  const old = await source.open();
  const lease = await old.agents.acquire(profile("Al", { task: AWKWARD }));
  await lease.commit({ events: Array.from({ length: 3000 }, () => note(AWKWARD.repeat(20))) });
  await lease.ledger("Al").settle((await lease.ledger("Al").reserve(request(60))).id, billed(40));
  await lease.ledger("Al").reserve(request(7));
  await old.mail.send(LETTER);
  await old.control.send("al", { kind: "talk", text: AWKWARD });
  await old.deployments.put([{ name: "al", definition: AWKWARD, hosts: ["x"], course: {} }]);
  await expect(copy()).rejects.toThrow("Still running: Al");
  await old.close();

  expect(await copy()).toMatchObject({ events: 3000, mails: 1 });
  const everything = ({ agents, journal, spending, mail, control, deployments }) =>
    Promise.all([
      agents.list(),
      journal.read("al"),
      spending.report(),
      spending.spent("al", 3_600_000),
      mail.find({ words: ["\0"], limit: 9 }),
      control.pending("al"),
      deployments.get("al"),
    ]);
  const copied = await target.open();
  expect(await everything(copied)).toEqual(await everything(await source.open()));
  expect(await copied.spending.spent("al")).toBe(47);
  expect((await copied.mail.send(LETTER)).id).toBe(2);
  await copied.control.send("al", { kind: "stop" });
  expect(await (await copied.agents.acquire(profile("al"))).commit({ events: [note("")] })).toMatchObject([
    { seq: 3001 },
  ]);
  await expect(copy()).rejects.toThrow("already holds");
});
