import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterAll, onTestFinished } from "vitest";
import { openStore } from "../../src/store/open.js";
import { BIN } from "../support/scene.js";
import { launchChromium } from "./chromium.js";

/** Would close every element around it, run a script and fetch an image, if it were ever taken for HTML. */
export const MARKUP = `</pre></div></article>"'><script>document.title='ran'</script><img src=x onerror=alert(1)><!-- &amp;`;
export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

export const numbered = (count, word = "line") => Array.from({ length: count }, (_, i) => `${word} ${i + 1}`);

/** Call at the top of a test file. Gives a function that opens a page, with its `errors` and the URLs it `asked` for. */
export function sharedChromium() {
  let launching;
  afterAll(async () => (await launching)?.close());
  return async (url, options = {}) => {
    const browser = await (launching ??= launchChromium());
    const page = await browser.newPage({ viewport: { width: 1360, height: 820 }, ...options });
    onTestFinished(() => page.close());
    const [errors, asked] = [[], []];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("request", (request) => asked.push(request.url()));
    await page.goto(url);
    return { page, errors, asked };
  };
}

export const overflowsSideways = (page, width) =>
  page.evaluate((most) => document.documentElement.scrollWidth > most, width);

/** The scene's store, and ways to act in it as an agent would. */
export async function storeOf(scene, databaseUrl?) {
  const store = await openStore({ dataFolder: scene.data, databaseUrl });
  onTestFinished(() => store.close());
  const hold = (username, more = {}) =>
    store.agents.acquire({ username, title: "Clerk", tokenMax: 1000, spendLimitDollars: 5, ...more });
  return { store, hold };
}

export const outputs = (texts) => ({ events: texts.map((text) => ({ type: "output", text })) });

export async function spend(ledger, dollars) {
  const amount = dollars * 1e9;
  const { id } = await ledger.reserve({
    model: "m",
    purpose: "shell",
    limit: { amount: 1e15 },
    wanted: amount,
    least: 1,
  });
  const usage = { inputTokens: 1, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 1 };
  await ledger.settle(id, { state: "billed", amount, usage });
}

/** Starts `naisys web` in the scene, and gives the address that it prints. */
export async function startWeb(scene, { args = [], env: extraEnv = {} } = {}) {
  const { env } = await scene.world([], extraEnv);
  const child = spawn(BIN, ["web", ...args], { cwd: scene.folder, env, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [line] = await once(child.stdout.setEncoding("utf8"), "data");
  return { child, url: new URL(line) };
}
