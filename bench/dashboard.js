// How soon the dashboard shows large stores, and what the HTML logs cost for each event, early and late.
// Usage, after a build: node bench/dashboard.js [logs] [dashboard]
// With NAISYS_DATABASE_URL naming an empty PostgreSQL database, the dashboard is timed on that.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { launchChromium } from "../test/report/chromium.js";
import { bundleStore, LARGE, pay, profile, seed, TEXT } from "./large-store.js";
import { BIN, median, ROOT, rounded, runParts, scratchFolder, timed, treeMemory } from "./support.js";

const LOG_EVENTS = 100_000;
const SAMPLE = 1000;
const EVENTS_A_SESSION = 100;
const root = scratchFolder();

async function logs() {
  const outfile = join(root, "logs.mjs");
  const entryPoints = [join(ROOT, "src/report/html/logs.ts")];
  buildSync({ entryPoints, outfile, bundle: true, format: "esm", platform: "node", loader: { ".css": "text" } });
  const { HtmlLogs } = await import(outfile);
  const folder = join(root, "logs");
  const open = () => {
    const logs = new HtmlLogs(folder, console.error);
    const log = logs.writerFor("smith");
    return (event) => {
      log(event);
      logs.flush();
    };
  };
  const stamp = { agent: "smith", time: new Date().toISOString() };
  const session = { type: "session", number: 1, model: "m", text: TEXT, ...stamp };
  const output = { type: "output", text: TEXT, ...stamp };

  const table = {};
  for (const [name, untimed] of Object.entries({ "a new log": 0, [`after ${LOG_EVENTS} events`]: LOG_EVENTS })) {
    const earlier = open();
    for (let i = 0; i < untimed; i++) earlier(i % EVENTS_A_SESSION ? output : session);
    const write = open();
    const startMs = await timed(() => write(session));
    const times = [];
    for (let i = 0; i < SAMPLE; i++) times.push(await timed(() => write(output)));
    const files = readdirSync(folder).length;
    table[name] = { "first event": rounded(startMs, 2), "each event": rounded(median(times), 3), files };
  }
  console.log("Milliseconds to write an event to an agent's log and the combined one");
  console.table(table);
}

async function timeDashboard(browser, store, env) {
  const server = spawn(BIN, ["web"], { cwd: root, env, stdio: ["ignore", "pipe", "ignore"] });
  const lease = await store.agents.acquire(profile("agent0"), { takeOver: true });
  try {
    let url;
    const start = await timed(async () => ([url] = await once(server.stdout.setEncoding("utf8"), "data")));
    const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
    // Playwright's own waiting for an element looks too seldom to time it.
    const shows = (css, text = "") =>
      page.waitForFunction(
        ([all, end]) => [...document.querySelectorAll(all)].at(-1)?.textContent.includes(end),
        [css, text],
      );
    const load = await timed(async () => {
      await page.goto(`${url.trim()}#agent0`);
      for (const part of [".agent", "#entries article", "#plot canvas", ".thread"]) await shows(part);
    });
    const choose = await timed(async () => {
      await page.evaluate(() => (location.hash = "agent2"));
      await shows("#profile", "agent2");
      await shows("#entries article");
    });
    await page.evaluate(() => (location.hash = "agent0"));
    const delays = [];
    for (let i = 0; i < 9; i++) {
      await page.waitForTimeout(500);
      const text = `news ${i}`;
      delays.push(
        await timed(() =>
          lease.commit({ events: [{ type: "output", text }] }).then(() => shows("#entries article", text)),
        ),
      );
    }
    await page.close();
    const times = { "server start": start, "whole page": load, "another agent": choose, "a new event": median(delays) };
    const figures = { ...times, "server MB": treeMemory(server.pid) };
    return Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Math.round(value)]));
  } finally {
    server.kill();
    await lease.release();
  }
}

async function dashboard() {
  const databaseUrl = process.env.NAISYS_DATABASE_URL;
  const env = { PATH: process.env.PATH, HOME: root, NAISYS_FOLDER: root, NAISYS_DATABASE_URL: databaseUrl };
  const store = await (await import(bundleStore(root))).openStore({ dataFolder: root, databaseUrl });
  const browser = await launchChromium();
  const table = {};
  try {
    const events = Array.from({ length: 1000 }, () => ({ type: "output", text: TEXT }));
    for (let index = 0; index < 10; index++) {
      const name = `agent${index}`;
      const lease = await store.agents.acquire(profile(name));
      for (let i = 0; i < 10; i++) await lease.commit({ events });
      for (let i = 0; i < 100; i++) await pay(lease.ledger(name));
      await store.mail.send({ from: name, to: ["admin"], subject: "Hello", body: TEXT });
      await lease.release();
    }
    table["10 agents, 100000 events"] = await timeDashboard(browser, store, env);
    await seed(store);
    table[`and ${LARGE}`] = await timeDashboard(browser, store, env);
  } finally {
    await browser.close();
    await store.close();
  }
  console.log(`Milliseconds until it shows in Chromium, on ${databaseUrl ? "PostgreSQL" : "SQLite"}`);
  console.table(table);
}

await runParts({ logs, dashboard });
