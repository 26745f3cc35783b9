import { hostname } from "node:os";
import { expect, test } from "vitest";
import { UsageError } from "../../src/base/errors.js";
import { LeaseLostError } from "../../src/store/types.js";
import { until } from "../support/scene.js";
import { AWKWARD, note, onBothDatabases, profile, request } from "./world.js";

onBothDatabases((newWorld) => {
  test("agents are registered, updated and removed in any letter case, and a running one keeps its profile", async () => {
    const { agents, journal } = await (await newWorld()).open();
    await agents.register([profile("Bob"), profile("al", { task: AWKWARD })]);
    expect(await agents.list()).toEqual([
      {
        ...profile("al", { task: AWKWARD }),
        state: "not started",
        tokens: 0,
        lastCommand: "",
        updatedAt: expect.any(Number),
      },
      expect.objectContaining({ username: "Bob" }),
    ]);
    const lease = await agents.acquire(profile("Bob"));
    await agents.register([profile("BOB", { title: "New" }), profile("AL", { title: "New" })]);
    expect((await agents.list()).map(({ username, title }) => `${username} ${title}`)).toEqual(["AL New", "Bob T"]);

    await lease.commit({ events: [note("kept")], status: { state: "running", lastCommand: AWKWARD } });
    await lease.commit({ status: { tokens: 7 }, profile: { spendLimitDollars: 2.5 } });
    expect(await agents.get("bob")).toMatchObject({
      state: "running",
      lastCommand: AWKWARD,
      tokens: 7,
      title: "T",
      spendLimitDollars: 2.5,
      holder: { host: hostname(), pid: process.pid },
    });

    await lease.release();
    expect((await agents.get("bob")).holder).toBeUndefined();
    await agents.remove("BOB");
    expect(await agents.get("bob")).toBeUndefined();
    const again = await agents.acquire(profile("bob"));
    expect(again.movedFrom).toBeUndefined();
    await again.commit({ events: [note("more")] });
    expect((await journal.read("Bob")).map(({ seq }) => seq)).toEqual([1, 2]);
  });

  test("the journal is read by range, from either end and by type", async () => {
    const { agents, journal } = await (await newWorld()).open();
    const lease = await agents.acquire(profile("Al"));
    await (await agents.acquire(profile("other"))).commit({ events: [{ type: "mark" }] });
    await agents.register([profile("silent")]);
    const events = [note(AWKWARD), { type: "mark" }, note("c"), { type: "mark" }, note("e")];
    const entries = await lease.commit({ events });
    expect(await journal.read("AL")).toEqual(entries);
    expect(entries.map(({ agent, event }) => [agent, event])).toEqual(events.map((event) => ["Al", event]));
    const seqs = async (range) => (await journal.read("al", range)).map(({ seq }) => seq);
    expect(await seqs({ after: 1, limit: 2 })).toEqual([2, 3]);
    expect(await seqs({ before: 5, limit: 2 })).toEqual([3, 4]);
    expect(await seqs({ newest: true, limit: 2 })).toEqual([4, 5]);
    expect(await seqs({ after: 2, before: 4 })).toEqual([3]);
    expect(await seqs({ limit: 0 })).toEqual([]);
    expect(await journal.last("al", "mark")).toEqual(entries[3]);
    expect(await journal.last("al", "none")).toBeUndefined();
    expect(Object.fromEntries(await journal.heads())).toEqual({ Al: 5, other: 1 });
  });

  test("commits that nobody awaits are applied in order, even as the store closes", async () => {
    const world = await newWorld();
    const store = await world.open();
    const lease = await store.agents.acquire(profile("al"));
    const texts = Array.from({ length: 20 }, (_, index) => `${index}`);
    await Promise.all([...texts.map((text) => lease.commit({ events: [note(text)] })), store.close()]);
    await expect(store.journal.heads()).rejects.toThrow("closed");
    expect((await (await world.open()).journal.read("al")).map(({ event }) => event.text)).toEqual(texts);
  });

  test("a commit that fails leaves nothing behind", async () => {
    const { agents, journal } = await (await newWorld()).open();
    const lease = await agents.acquire(profile("al"));
    await expect(lease.commit({ events: [note("a"), note(1n)], status: { tokens: 5 } })).rejects.toThrow("BigInt");
    await lease.commit({ events: [note("b")] });
    expect(await journal.read("al")).toMatchObject([{ seq: 1, event: note("b") }]);
    expect((await agents.get("al")).tokens).toBe(0);
  });

  test("of several that start one agent at once, one gets it", async () => {
    const world = await newWorld();
    const stores = await Promise.all([1, 2, 3, 4].map(() => world.open()));
    const results = await Promise.allSettled([...stores, stores[0]].map(({ agents }) => agents.acquire(profile("al"))));
    const refusals = results.flatMap(({ reason }) => reason ?? []);
    expect(refusals).toHaveLength(4);
    for (const refusal of refusals) {
      expect(refusal).toBeInstanceOf(UsageError);
      expect(refusal.message).toContain("already running");
    }
  });

  test("a released lease can do nothing, and releasing it again does not disturb the next holder", async () => {
    const { agents } = await (await newWorld()).open();
    const old = await agents.acquire(profile("al"));
    await old.release();
    await expect(old.commit({})).rejects.toThrow(LeaseLostError);
    const next = await agents.acquire(profile("al"));
    await old.release();
    await expect(old.ledger("al").reserve(request(1))).rejects.toThrow(LeaseLostError);
    expect(await next.commit({ events: [note("a")] })).toHaveLength(1);
  });

  test("a killed holder blocks nobody, and its open call counts as unknown", async () => {
    const world = await newWorld();
    const { agents, spending, control } = await world.open();
    const peer = world.peer("hold", profile("al"), request(30));
    await until(() => peer.said.length, "holding");
    await expect(agents.acquire(profile("AL"))).rejects.toThrow(`already running (process ${peer.child.pid}`);
    expect(await spending.spent("team")).toBe(0);
    await control.send("al", { kind: "stop" });
    await control.send("al", { kind: "talk", text: "hello" });
    await peer.kill();
    await until(async () => !(await agents.get("al")).holder, "seen dead");
    await agents.acquire(profile("al"));
    expect(await spending.report()).toMatchObject([{ agent: "al", amount: 30, unknownCalls: 1, unknownAmount: 30 }]);
    expect(await control.pending("al")).toMatchObject([{ kind: "talk" }]);
  });

  test("a frozen holder that was evicted can neither journal nor spend when it thaws", async () => {
    const world = await newWorld();
    const { agents, spending, journal } = await world.open();
    const peer = world.peer("hold", profile("al"), request(30));
    await until(() => peer.said.length, "holding");
    peer.child.kill("SIGSTOP");
    await expect(agents.acquire(profile("al"))).rejects.toThrow("already running");
    await agents.acquire(profile("al"), { takeOver: true });
    peer.child.kill("SIGCONT");
    peer.child.send("go on");
    expect(await peer.ended).toBe(0);
    expect(peer.said).toEqual(["holding", "LeaseLostError", "LeaseLostError"]);
    expect(await journal.read("al")).toEqual([]);
    expect(await spending.report()).toMatchObject([{ calls: 1, amount: 30, unknownCalls: 1 }]);
    expect((await agents.get("al")).holder.pid).toBe(process.pid);
  });

  test("deployments are versioned, and stay stopped until they are put again", async () => {
    const { deployments } = await (await newWorld()).open();
    const first = { name: "Web", hosts: ["gpu"], course: { fresh: true } };
    const definition = `key: \${env.KEY}${AWKWARD}`;
    await deployments.put([{ ...first, definition }]);
    await deployments.stop("WEB");
    await deployments.stop("nobody");
    await deployments.note({ name: "web", version: 1 }, (course) => ({ ...course, trouble: AWKWARD }));
    const course = { fresh: true, trouble: AWKWARD };
    expect(await deployments.get("web")).toEqual({ ...first, definition, course, wanted: "stopped", version: 1 });
    await deployments.put([{ ...first, definition, hosts: [] }]);
    await deployments.note({ name: "web", version: 1 }, () => ({ ending: "too late" }));
    expect(await deployments.list()).toEqual([{ ...first, hosts: [], wanted: "running", version: 2 }]);
  });

  test("a lead that is taken over takes its descendants along, and their old holder hears of it and can do nothing", async () => {
    const world = await newWorld();
    const [old, next] = [await world.open(), await world.open()];
    const profiles = [
      profile("Al"),
      profile("kid", { lead: "Al" }),
      profile("grandkid", { lead: "kid" }),
      profile("bob"),
    ];
    const [al, kid, grandkid, bob] = await Promise.all(profiles.map((one) => old.agents.acquire(one)));
    const lost = new Set();
    for (const lease of [al, kid, grandkid, bob]) lease.onLost(() => lost.add(lease));
    const { id } = await bob.mail.send({ from: "bob", to: ["kid"], subject: "s", body: "b" });

    await next.agents.acquire(profile("al"), { takeOver: true });
    await until(() => lost.size === 3, "three losses heard");
    for (const lease of [al, kid, grandkid]) {
      await expect(lease.confirm()).rejects.toThrow(LeaseLostError);
      await expect(lease.mail.send({ from: "kid", to: ["bob"], subject: "s", body: "b" })).rejects.toThrow(
        LeaseLostError,
      );
      await expect(lease.mail.markDelivered("kid", [id])).rejects.toThrow(LeaseLostError);
    }
    await bob.confirm();
    expect(await next.mail.find({ limit: 9 })).toMatchObject([{ id, unreadBy: ["kid"] }]);
  });
});
