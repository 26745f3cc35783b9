import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { until } from "../support/scene.js";
import { AWKWARD, note, onBothDatabases, profile } from "./world.js";

const MAILS_EACH = Number(process.env.TEST_MAILS ?? 60);
const letter = (from, to, subject = "s", more = {}) => ({ from, to, subject, body: "", ...more });

onBothDatabases((newWorld) => {
  test("any text comes back as it was sent", async () => {
    const { mail } = await (await newWorld()).open();
    const unit = fc.constantFrom("\0", "\ud83d", "\ude00", "\ufdd0", "0", "d800", "é", "\\", "\r", "\ufeff");
    await fc.assert(
      fc.asyncProperty(fc.oneof(fc.string({ unit }), fc.string({ unit: "binary" })), async (text) => {
        const sent = await mail.send(letter("a", ["b"], text, { body: text }));
        expect(await mail.get(sent.id)).toEqual({ ...sent, subject: text, body: text });
      }),
    );
    for (const id of [0, 0.5, Number.NaN, 1e30]) expect(await mail.get(id)).toBeUndefined();
  });

  test("mail and orders wait until a commit delivers them, for each recipient apart", async () => {
    const { mail, control, agents } = await (await newWorld()).open();
    const first = await mail.send(letter("Al", ["Bob", "admin", "BOB"]));
    const second = await mail.send(letter("Bob", ["Bob"], "s", { thread: first.thread }));
    expect([first.thread, second.thread]).toEqual([first.id, first.id]);
    await control.send("BOB", { kind: "talk", text: AWKWARD });
    expect(await mail.undelivered("bob", 9)).toEqual([first, second]);
    expect(await mail.undelivered("bob", 1)).toEqual([first]);
    expect(await mail.undelivered("al", 9)).toEqual([]);
    const [order] = await control.pending("bob");
    expect(order).toMatchObject({ kind: "talk", text: AWKWARD });

    await (await agents.acquire(profile("bob"))).commit({ deliveredMail: [first.id], obeyedOrders: [order.id] });
    expect(await mail.undelivered("bob", 9)).toEqual([second]);
    expect(await control.pending("bob")).toEqual([]);
    expect((await mail.find({ limit: 9 })).map(({ unreadBy }) => unreadBy)).toEqual([["Bob"], ["admin"]]);
    await mail.markDelivered("ADMIN", [first.id]);
    expect(await mail.undelivered("admin", 9)).toEqual([]);
  });

  test("mail is found by party, thread and words, which are never patterns", async () => {
    const { mail } = await (await newWorld()).open();
    await mail.send(letter("al", ["bob"], "Größe", { body: "100% ΟΔΟΣ done!" }));
    await mail.send(letter("bob", ["al", "cy"], "re", { body: "a_b\0c\\", thread: 1 }));
    await mail.send(letter("cy", ["bob"], "other", { body: "axb 1000" }));
    const ids = async (query) => (await mail.find({ limit: 9, ...query })).map(({ id }) => id);
    expect(await ids({})).toEqual([3, 2, 1]);
    expect(await ids({ user: "AL" })).toEqual([2, 1]);
    expect(await ids({ recipient: "bob" })).toEqual([3, 1]);
    expect(await ids({ recipient: "bob", user: "al" })).toEqual([1]);
    expect(await ids({ thread: 1 })).toEqual([2, 1]);
    expect(await ids({ thread: 1, user: "cy" })).toEqual([2]);
    expect(await ids({ user: "bob", beforeId: 3, limit: 1 })).toEqual([2]);
    expect(await ids({ words: ["GRÖSSE", "οδοσ", "e!"] })).toEqual([1]);
    expect(await ids({ words: ["100%"] })).toEqual([1]);
    expect(await ids({ words: ["A_B"] })).toEqual([2]);
    expect(await ids({ words: ["b\0c\\"] })).toEqual([2]);
    expect(await ids({ words: ["other", "done"] })).toEqual([]);
    await expect(ids({ words: Array(101).fill("a") })).rejects.toThrow("at most 100 words");
  });

  test("watchers hear their own topic, from this store and others, until they stop", async () => {
    const world = await newWorld();
    const [here, there] = [await world.open(), await world.open()];
    const heard = { al: vi.fn(), bob: vi.fn(), journal: vi.fn(), deployments: vi.fn() };
    const stop = here.watch({ kind: "inbox", agent: "Al" }, heard.al);
    here.watch({ kind: "inbox", agent: "bob" }, heard.bob);
    here.watch({ kind: "journal" }, heard.journal);
    here.watch({ kind: "deployments" }, heard.deployments);
    const hears = async (name, action) => {
      heard[name].mockClear();
      await action();
      await until(() => heard[name].mock.calls.length, `${name} woken`);
    };
    const deploy = () => there.deployments.put([{ name: "a", definition: "", hosts: [], course: {} }]);
    await hears("deployments", deploy);
    const lease = await there.agents.acquire(profile("bob"));
    heard.bob.mockClear();
    await hears("journal", () => lease.commit({ events: [note("a")] }));
    await hears("al", () => there.mail.send(letter("bob", ["AL"])));
    await hears("al", () => there.control.send("al", { kind: "stop" }));
    await hears("al", () => here.mail.send(letter("bob", ["al"])));
    expect(heard.bob).not.toHaveBeenCalled();
    stop();
    heard.al.mockClear();
    await hears("bob", () => there.mail.send(letter("x", ["al", "bob"])));
    expect(heard.al).not.toHaveBeenCalled();
  });

  test("eight senders and a reader, killed at random, lose and repeat no mail", { timeout: 600_000 }, async () => {
    const world = await newWorld();
    const { mail, journal } = await world.open();
    const acknowledged = [];
    const lives = fc.sample(fc.integer({ min: 1, max: Math.min(MAILS_EACH, 150) }), 5000);
    let kills = 0;
    const killSometime = async (peer, isDone) => {
      const life = lives.pop();
      const check = () => peer.said.length >= life && peer.child.kill("SIGKILL");
      peer.child.stdout.on("data", check);
      if (isDone) void until(isDone, "all read", 600_000).then(peer.kill);
      const code = await peer.ended;
      expect(code ?? 0).toBe(0);
      if (code === null) kills++;
    };
    const send = async (from) => {
      for (let next = 0, sent = 0; sent < MAILS_EACH; ) {
        const peer = world.peer("send", from, next, next + MAILS_EACH - sent);
        await killSometime(peer);
        const numbers = peer.said.flatMap((line) => line.sent ?? []);
        acknowledged.push(...numbers.map((number) => `${from} ${number}`));
        sent += numbers.length;
        next = peer.said.findLast((line) => "trying" in line).trying + 1;
      }
    };
    let done = false;
    const read = async () => {
      while (!done) await killSometime(world.peer("read", profile("reader")), () => done);
    };
    const reading = read();
    await Promise.all("abcdefgh".split("").map(send)).finally(async () => {
      await until(async () => !(await mail.undelivered("reader", 1)).length, "all read", 120_000);
      done = true;
    });
    await reading;

    const journalled = (await journal.read("reader")).map(({ event }) => event.text);
    const distinct = new Set(journalled);
    expect(acknowledged).toHaveLength(8 * MAILS_EACH);
    expect(acknowledged.filter((subject) => !distinct.has(subject))).toEqual([]);
    expect(distinct.size).toBe(journalled.length);
    expect((await mail.undelivered("admin", Infinity)).map(({ subject }) => subject).sort()).toEqual(journalled.sort());
    expect(kills).toBeGreaterThan(0);
    if (process.env.TEST_MAILS)
      console.log(`${acknowledged.length} acknowledged, ${distinct.size} read, ${kills} kills`);
  });
});
