// Fills a store with ten times what a busy installation holds.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { ROOT } from "./support.js";

const [AGENTS, EVENTS, MAILS, CALLS] = [500, 1_000_000, 100_000, 100_000];
export const DAY = 86_400_000;
const USAGE = { inputTokens: 900, cachedInputTokens: 800, cacheWriteTokens: 0, outputTokens: 50 };
const CALL = { model: "m", purpose: "shell", limit: { amount: 1e15, windowMs: DAY }, wanted: 9000, least: 100 };
export const TEXT = "The quick brown fox jumps over the lazy dog. ".repeat(5);
export const profile = (username) => ({ username, title: "Agent", tokenMax: 60_000, spendLimitDollars: 5 });
export const LARGE = `${AGENTS} agents, ${EVENTS} events, ${MAILS} mails, ${CALLS} calls`;

export async function pay(ledger) {
  await ledger.settle((await ledger.reserve(CALL)).id, { state: "billed", amount: 3000, usage: USAGE });
}

export async function seed(store) {
  const leases = [];
  for (let index = 0; index < AGENTS; index++) leases.push(await store.agents.acquire(profile(`agent${index}`)));
  await leases[0].commit({ events: [{ type: "job" }] });
  const events = Array.from({ length: 1000 }, () => ({ type: "output", text: TEXT }));
  // Half of the events and of the calls are one agent's.
  const spread = (index) => (index % 2 ? 0 : (index / 2) % AGENTS);
  for (let index = 0; index < EVENTS / events.length; index++) await leases[spread(index)].commit({ events });
  for (let index = 0; index < CALLS; index++) await pay(leases[spread(index)].ledger(`agent${spread(index)}`));
  for (let index = 0; index < MAILS; index++) {
    await store.mail.send({ from: "agent0", to: [`agent${index % AGENTS}`], subject: `No. ${index}`, body: TEXT });
  }
}

/** The package does not export its store, so this builds it apart, and gives the path to import. */
export function bundleStore(dataFolder) {
  symlinkSync(join(ROOT, "node_modules"), join(dataFolder, "node_modules"));
  buildSync({
    entryPoints: [join(ROOT, "src/store/open.ts")],
    outdir: dataFolder,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    platform: "node",
    external: ["pg"],
  });
  return join(dataFolder, "open.mjs");
}
