// Another process on the same store. It reports by synchronous writes, so what it has said survives a kill.
import { once } from "node:events";
import { writeSync } from "node:fs";
import { createRequire } from "node:module";
import { setImmediate as breathe } from "node:timers/promises";
import { openStore } from "../../src/store/open.js";

const { options, job, args } = JSON.parse(process.argv[2]);
const say = (value) => writeSync(1, `${JSON.stringify(value)}\n`);
const told = () => once(process, "message");
const usage = { inputTokens: 1, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };
const store = await openStore(options);

const jobs = {
  async open() {
    store.watch({ kind: "inbox", agent: "a" }, () => {});
    store.watch({ kind: "journal" }, () => {});
    await store.mail.send({ from: "a", to: ["a"], subject: "", body: "" });
    say({ loadedPg: Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes("/pg/")) });
  },

  /** Reserves, as an agent or with no lease, and when told to goes on as if nothing had happened. */
  async hold(profile, request) {
    const lease = profile && (await store.agents.acquire(profile));
    const ledger = (lease ?? store.spending).ledger("team");
    const { id } = await ledger.reserve(request);
    say("holding");
    await told();
    await ledger.settle(id, { state: "billed", amount: 1, usage });
    for (const attempt of [() => lease.commit({ events: [{ type: "late" }] }), () => ledger.reserve(request)]) {
      say(await attempt().catch((error) => error.constructor.name));
    }
  },

  /** An event becomes JSON in the middle of its transaction. */
  async freeze(profile) {
    const toJSON = () => {
      say("freezing");
      return process.kill(process.pid, "SIGSTOP");
    };
    const lease = await store.agents.acquire(profile);
    say(await lease.commit({ events: [{ type: "note", toJSON }] }).catch((error) => error.constructor.name));
  },

  async send(from, first, end) {
    for (let number = first; number < end; number++) {
      say({ trying: number });
      await store.mail.send({ from, to: ["reader", "admin"], subject: `${from} ${number}`, body: "text" });
      say({ sent: number });
      await breathe();
    }
  },

  /** Journals each mail as it marks it delivered. */
  async read(profile) {
    const lease = await store.agents.acquire(profile, { takeOver: true });
    for (;;) {
      const woken = new Promise((resolve) => {
        const stop = store.watch({ kind: "inbox", agent: "reader" }, () => resolve(stop()));
      });
      for (let mails; (mails = await store.mail.undelivered("reader", 5)).length; ) {
        const events = mails.map(({ subject }) => ({ type: "note", text: subject }));
        await lease.commit({ events, deliveredMail: mails.map(({ id }) => id) });
        say("read");
      }
      await woken;
    }
  },

  async spend(profile, request) {
    const ledger = (await store.agents.acquire(profile, { takeOver: true })).ledger("team");
    for (let answer; (answer = await ledger.reserve(request)).state !== "exhausted"; await breathe()) {
      if (answer.state === "contended") await ledger.changed();
      if (answer.state !== "granted") continue;
      const amount = Math.ceil(answer.amount / 2);
      say(amount);
      await ledger.settle(answer.id, { state: "billed", amount, usage });
    }
  },
};

await jobs[job](...args);
await store.close();
process.disconnect();
