// Times the store when new and when large. Usage: node bench/store.js [URL of an empty PostgreSQL database]
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { bundleStore, DAY, LARGE, pay, profile, seed, TEXT } from "./large-store.js";
import { scratchFolder } from "./support.js";

const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
const clock = () => Number(process.hrtime.bigint()) / 1e6;

async function time(name, action, times = 1) {
  const [wall, cpu] = [clock(), cpuMs()];
  let result;
  for (let index = 0; index < times; index++) result = await action(index);
  const each = (ms) => (ms / times).toFixed(2).padStart(9);
  const megabytes = (process.memoryUsage.rss() / 2 ** 20).toFixed(0).padStart(4);
  console.log(`${name.padEnd(36)}${each(clock() - wall)} ms${each(cpuMs() - cpu)} ms CPU${megabytes} MB`);
  return result;
}

async function turn(lease) {
  await pay(lease.ledger("agent0"));
  for (const type of ["reply", "command", "output"]) {
    await lease.commit({ events: [{ type, text: TEXT }], status: { state: type } });
  }
}

/** Runs in a new process, so that the first figures are those of a cold start. */
async function measure({ bundle, options }) {
  await time("(before loading)", () => {});
  const { openStore } = await time("import", () => import(bundle));
  const store = await time("open", () => openStore(options));
  const { agents, journal, mail, spending } = store;
  const lease = await time("acquire", () => agents.acquire(profile("agent0")));
  await time("first turn", () => turn(lease));
  await time("each of the next 500 turns", () => turn(lease), 500);
  const reads = {
    list: () => agents.list(),
    heads: () => journal.heads(),
    "last of a type": () => journal.last("agent0", "job"),
    "newest 200 events": () => journal.read("agent0", { newest: true, limit: 200 }),
    "spent in a window": () => spending.spent("agent0", DAY),
    report: () => spending.report(),
    "timeline of every call": () => spending.timeline({ since: 0, bucketMs: DAY / 24 }),
    undelivered: () => mail.undelivered("agent7", 20),
    "find by user": () => mail.find({ user: "agent0", limit: 50 }),
    "find by thread": () => mail.find({ thread: 7, user: "agent0", limit: 50 }),
    "find an absent word": () => mail.find({ words: ["zebra"], limit: 50 }),
  };
  for (const [name, read] of Object.entries(reads)) await time(name, read, 3);

  const listener = inChild({ role: "listen", bundle, options });
  await once(listener, "message");
  const delays = [];
  for (let index = 0; index < 31; index++) {
    await sleep(10);
    const [sent, heard] = [clock(), once(listener, "message")];
    await mail.send({ from: "agent0", to: ["listener"], subject: "", body: "" });
    delays.push((await heard)[0] - sent);
  }
  delays.sort((a, b) => a - b);
  console.log(`mail to another process: median ${delays[15].toFixed(2)} ms, worst ${delays[30].toFixed(2)} ms`);
  listener.disconnect();
  await Promise.all([once(listener, "exit"), store.close()]);
}

async function listen({ bundle, options }) {
  const store = await (await import(bundle)).openStore(options);
  const seen = new Set((await store.mail.undelivered("listener", Infinity)).map(({ id }) => id));
  const look = async () => {
    const [newest] = await store.mail.find({ recipient: "listener", limit: 1 });
    if (!newest || seen.has(newest.id)) return;
    seen.add(newest.id);
    process.send(clock());
  };
  store.watch({ kind: "inbox", agent: "listener" }, () => void look());
  process.send("ready");
  await once(process, "disconnect");
  await store.close();
}

function inChild(job) {
  return fork(fileURLToPath(import.meta.url), ["--child", JSON.stringify(job)]);
}

async function main(databaseUrl) {
  const dataFolder = scratchFolder();
  const bundle = bundleStore(dataFolder);
  const { openStore, copyStore } = await import(bundle);
  const run = (title, options) => {
    console.log(`\n${title}`);
    return once(inChild({ role: "measure", bundle, options }), "exit");
  };
  await run("SQLite, new", { dataFolder });
  const store = await openStore({ dataFolder });
  await seed(store);
  await store.close();
  await run(`SQLite, ${LARGE}`, { dataFolder });
  if (!databaseUrl) return;
  await time("copy to PostgreSQL", () => copyStore(dataFolder, databaseUrl));
  await run("PostgreSQL, the same", { dataFolder, databaseUrl });
}

if (process.argv[2] === "--child") {
  const job = JSON.parse(process.argv[3]);
  await { measure, listen }[job.role](job);
} else {
  await main(process.argv[2]);
}
