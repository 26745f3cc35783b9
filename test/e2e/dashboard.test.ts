import { hostname } from "node:os";
import { describe, expect, test } from "vitest";
import * as support from "../report/support.js";
import { hasPostgres, sharedPostgres } from "../support/postgres.js";
import { has } from "../support/programs.js";
import { startRelay } from "../support/relay.js";
import { byMarker, inOrder, Scene } from "../support/scene.js";

const { MARKUP, numbered, outputs, overflowsSideways, PHONE, spend, startWeb, storeOf } = support;
const open = support.sharedChromium();
const postgres = sharedPostgres();

const eventually = (read) => expect.poll(read, { timeout: 30_000 });
const shown = (page, css) => eventually(async () => (await page.locator(css).allInnerTexts()).join("\n"));

async function world() {
  const scene = new Scene();
  return { scene, ...(await storeOf(scene)), ...(await startWeb(scene)) };
}

async function watchAndSteer(env) {
  const scene = new Scene();
  const { url } = await startWeb(scene, { env });
  const { page, errors, asked } = await open(url.href);
  await shown(page, "#welcome").toContain("Nothing is running yet");

  const script = byMarker({
    "ROLE-SMITH": inOrder([
      "subagent create Counter 'COUNT-TO-FORTY'",
      ...Array(9).fill(({ latest }) =>
        latest.includes("[admin says] well done") ? "echo heard; pause 999" : "llmail wait",
      ),
    ]),
    "COUNT-TO-FORTY": inOrder(["seq -f 'row %g' 40", "completetask forty"]),
  });
  const config = { subagentMax: 1, modelPrices: { local: { input: 10, output: 30 } } };
  const run = await scene.start(["run", scene.agent(config)], script, { env });
  await shown(page, ".agent.sub").toMatch(/smith-counter\s+completed/);
  await shown(page, ".agent:not(.sub)").toMatch(/^smith\s[^]* of 60k[^]*\$0\.\d+ of \$5\.00/);
  await shown(page, "#profile").toContain(`on ${hostname()}`);
  await shown(page, "#legend").toMatch(/smith\s+\$0\.\d+\s+smith-counter\s+\$0\.\d+/);
  await shown(page, "#threads").toContain("Subagent 1 completed");

  await page.getByLabel("Talk to this agent").fill("well done");
  await page.keyboard.press("Enter");
  await shown(page, "#entries").toMatch(/\[admin says\] well done[^]*echo heard/);

  await page.getByRole("button", { name: "Stop", exact: true }).click();
  await page.getByRole("button", { name: "Stop agent" }).click();
  await run.ended;
  await shown(page, "#profile").toMatch(/smith\s+stopped/);
  await shown(page, "#totals").toContain("0 of 2 running");

  await page.locator(".agent.sub").click();
  await shown(page, "#entries").toMatch(/row 4\s+33 more lines\s+row 38/);
  await page.getByText("33 more lines").click();
  await shown(page, "#entries").toContain("row 20");
  expect([errors, asked.filter((one) => !one.startsWith(`${url.origin}/`))]).toEqual([[], []]);
}

describe.runIf(has("chromium"))("the dashboard", { timeout: 120_000 }, () => {
  test("shows a team as it works, and talks to it and stops it", () => watchAndSteer({}));

  test.runIf(hasPostgres)("does the same on PostgreSQL", async () =>
    watchAndSteer({ NAISYS_DATABASE_URL: await (await postgres()).newDatabase() }),
  );

  test.runIf(hasPostgres)("says when the database is away, and goes on when it is back", async () => {
    const [scene, server] = [new Scene(), await postgres()];
    const databaseUrl = await server.newDatabase();
    const { url } = await startWeb(scene, { env: { NAISYS_DATABASE_URL: databaseUrl } });
    const { store, hold } = await storeOf(scene, databaseUrl);
    await hold("jones");
    const { page } = await open(url.href);
    await shown(page, "#link").toBe("Live");
    await server.stop();
    await shown(page, "#trouble").toContain("The database does not answer");
    await page.getByLabel("Talk to this agent").fill("meanwhile");
    await page.keyboard.press("Enter");
    await shown(page, "#receipt").toBe("Sending…");
    await server.start();
    await hold("smith");
    await shown(page, "#link, .agent strong").toBe("Live\njones\nsmith");
    await eventually(() => store.control.pending("jones")).toMatchObject([{ text: "meanwhile" }]);
  });

  test("shows in full why a deployed agent does not run", async () => {
    const { store, hold, url } = await world();
    const trouble = `${MARKUP} ${"It lacks a key. ".repeat(12)}Set it.`;
    await (await hold("smith")).release();
    await store.deployments.put([{ name: "smith", definition: "", hosts: [], course: { trouble } }]);
    const { page } = await open(url.href);
    await shown(page, ".note").toBe(trouble);
    const isWhole = (note) => note.scrollWidth <= note.clientWidth && note.scrollHeight <= note.clientHeight;
    expect(await page.locator(".note").evaluate(isWhole)).toBe(true);
  });

  test("keeps all text as text", async () => {
    const { store, hold, url } = await world();
    const lease = await hold("smith", { title: MARKUP, task: MARKUP });
    const command = { type: "command", by: "model", command: MARKUP, prompt: MARKUP };
    const events = [{ type: "session", number: 1, model: MARKUP, text: "" }, command, { type: "output", text: MARKUP }];
    await lease.commit({ events, status: { state: "running", lastCommand: MARKUP } });
    await store.mail.send({ from: "smith", to: ["admin"], subject: MARKUP, body: MARKUP });
    const { page, errors } = await open(url.href);
    await page.locator(".thread > summary").click();
    for (const css of [
      ".agent",
      "#profile",
      "#activity",
      ".session",
      ".prompt",
      ".output",
      ".thread strong",
      ".letter",
    ]) {
      await shown(page, css).toContain(MARKUP);
    }
    expect([await page.locator("body script, img").count(), errors]).toEqual([0, []]);
  });

  test("follows a long transcript, holds still for a reader, and reaches back", async () => {
    const { hold, url } = await world();
    const lease = await hold("smith");
    await lease.commit(outputs(numbered(1000)));
    const { page } = await open(url.href);
    const lines = () => eventually(() => page.locator("#entries pre").allTextContents());
    await lines().toEqual(numbered(1000).slice(-150));
    await page.getByText("Show older entries").click();
    await lines().toEqual(numbered(1000).slice(-300));

    const place = await page.getByText("line 851").boundingBox();
    await lease.commit(outputs(numbered(120, "new")));
    await page.getByText("New activity").waitFor();
    expect(await page.getByText("line 851").boundingBox()).toEqual(place);
    await page.getByText("New activity").click();
    await lines().toEqual([...numbered(1000), ...numbered(120, "new")].slice(-400));
    await eventually(async () => (await page.getByText("new 120").boundingBox()).y).toBeLessThan(820);
  });

  test("gathers mail into threads, and reaches back", async () => {
    const { store, url } = await world();
    const send = (subject, body, thread?) => store.mail.send({ from: "ann", to: ["admin"], subject, body, thread });
    const { id } = await send("Plan", "first");
    for (const subject of numbered(45, "Other")) await send(subject, "");
    const { page } = await open(url.href);
    await eventually(() => page.locator(".thread").count()).toBe(40);
    await send("Re: Plan", "second", id);
    await page.locator("summary", { hasText: "Re: Plan" }).click();
    await page.getByRole("button", { name: "Show earlier mail" }).click();
    await shown(page, ".letter pre").toBe("first\nsecond");
    await page.getByText("Show older mail").click();
    await eventually(() => page.locator(".thread").count()).toBe(46);
  });

  test("lists running agents first, filters them, and keeps unsent words with their agent", async () => {
    const { hold, url } = await world();
    await (await hold("ann")).release();
    for (const name of ["bob", "cat"]) await hold(name);
    const { page } = await open(url.href);
    await shown(page, ".agent strong").toBe("bob\ncat\nann");
    const words = page.getByLabel("Talk to this agent");
    await words.fill("for bob");
    for (const key of ["Escape", "j"]) await page.keyboard.press(key);
    await shown(page, "#profile h2").toBe("cat");
    expect(await words.inputValue()).toBe("");
    await page.keyboard.type("/BO\n");
    await shown(page, "#profile h2, .agent strong").toBe("bob\nbob");
    expect(await words.inputValue()).toBe("for bob");
  });

  test("catches up after a lost connection, and says when the server has a new token", async () => {
    const { scene, hold, url, child } = await world();
    const lease = await hold("smith");
    const tunnel = await startRelay(url);
    const { page } = await open(tunnel.url.replace("127.0.0.1", "localhost"));
    await shown(page, "#link").toBe("Live");

    tunnel.port = undefined;
    tunnel.cut();
    await shown(page, "#link").toBe("Reconnecting");
    await page.getByLabel("Talk to this agent").fill("kept");
    await page.keyboard.press("Enter");
    await shown(page, "#receipt").toContain("Not sent");
    expect(await page.getByLabel("Talk to this agent").inputValue()).toBe("kept");
    await lease.commit(outputs(["meanwhile"]));
    tunnel.port = url.port;
    await shown(page, "#link, #entries").toMatch(/Live[^]*meanwhile/);

    tunnel.port = (await startWeb(scene)).url.port;
    child.kill();
    await shown(page, "#trouble").toContain("new token");
  });

  test("fits a phone, one pane at a time", async () => {
    const { store, hold, url } = await world();
    const [name, wide] = ["a".repeat(64), "wide".repeat(200)];
    const lease = await hold(name, { title: wide });
    await lease.commit(outputs([wide]));
    await spend(lease.ledger(name), 1);
    await store.mail.send({ from: name, to: ["admin"], subject: wide, body: wide });
    const { page, errors } = await open(url.href, { ...PHONE, colorScheme: "dark" });
    const panes = { Agents: ".agent", Transcript: ".output", Spend: "#plot canvas", Mail: ".thread" };
    for (const [tab, css] of Object.entries(panes)) {
      await page.getByRole("button", { name: tab, exact: true }).click();
      await page.locator(css).waitFor();
      expect(await page.locator(".pane:visible").count()).toBe(1);
      expect(await overflowsSideways(page, PHONE.viewport.width), tab).toBe(false);
    }
    expect(errors).toEqual([]);
  });
});
