import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { estimateTokens } from "../../../src/base/tokens.js";
import { llmynx } from "../../../src/commands/llmynx/command.js";
import { needing } from "../../support/programs.js";
import { KEYS, PRICED, until } from "../../support/scene.js";
import { command, serve } from "../reach-support.js";

// A thread cannot run TypeScript, so it gets the built entry.
vi.mock("node:worker_threads", async (original) => {
  const threads = await original();
  class Worker extends threads.Worker {
    constructor(_, options) {
      super(new URL("../../../dist/page-worker.js", import.meta.url), options);
    }
  }
  return { ...threads, Worker };
});

const paragraphs = (count) =>
  Array.from({ length: count }, (_, i) => `<p id=p${i}>Paragraph ${i} tells of things.`).join("");
const LONG = `<a href=/first>First</a>${paragraphs(1500)}`;
const HOME = "<title>Home</title><a href=b>Bee</a> <a href=c>Sea</a>";

test("links keep their numbers across pages and redirects", async () => {
  const { url } = await serve({
    "/": HOME,
    "/b": [302, "text/html", "", { location: "/d/" }],
    "/d/": "<a href=../c>C</a> <a href=e>E</a>",
  });
  const { run, refusal } = await command(llmynx);
  expect(await run("open", url)).toBe(`Home <${url}/>\nBee [1] Sea [2]\n`);
  expect(await run("follow", "[1]")).toBe(`<${url}/d/>\nC [2] E [3]\n`);
  expect(await run("links", `${url}/d/`)).toBe("[2] C /c\n[3] E /d/e\n");
  expect(await refusal("follow", "9")).toMatch(/no link 9/);
});

test("after a restart a number leads where it did, and new links get new numbers", async () => {
  const { url } = await serve({ "/": HOME, "/b": "<a href=z>Zed</a> <a href=c>Sea</a>" });
  const before = await command(llmynx);
  await before.run("open", url);
  const after = await command(llmynx, { memory: before.memory });
  expect(await after.refusal("more")).toMatch(/No page is open/);
  expect(await after.run("follow", "1")).toContain("Zed [3] Sea [2]");
});

test("a status other than 200 is shown, and an error page fails without being paid for", async () => {
  const { url } = await serve({ "/made": [201, "text/plain", "ok"], "/broken": [500, "text/html", LONG] });
  const { run, refusal, requests } = await command(llmynx);
  expect(await run("open", `${url}/made`)).toBe("HTTP 201 Created\nok\n");
  expect(await refusal("open", `${url}/none`)).toMatch(/HTTP 404 Not Found[^]*Nothing here/);
  expect(await refusal("open", `${url}/broken`)).toMatch(/HTTP 500[^]*Paragraph 1 /);
  expect(requests).toHaveLength(0);
});

test("JSON of any length and plain text pass through", async () => {
  const json = JSON.stringify(Array.from({ length: 5000 }, (_, i) => ({ tag: "<b>", list: [i] })));
  const { url } = await serve({
    "/j": [200, "application/ld+json", json],
    "/t": [200, "text/plain", " a  <b> [1]\n\n"],
  });
  const { run } = await command(llmynx);
  expect(await run("open", `${url}/j`)).toBe(`${json}\n`);
  expect(await run("open", `${url}/t`)).toBe(" a  <b> [1]\n\n");
});

test.each([
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
  ["identity", String],
])("a page in %s is read, after a redirect in raw UTF-8", async (coding, compress) => {
  const { url } = await serve({
    "/": [301, "text/html", "", { location: Buffer.from("/é").toString("latin1") }],
    "/%C3%A9": [200, "text/html", compress("<p>Tea"), { "content-encoding": coding }],
    "/empty": [204, "text/plain", "", { "content-encoding": coding }],
  });
  const { run } = await command(llmynx);
  expect(await run("open", url)).toBe(`<${url}/%C3%A9>\nTea\n`);
  expect(await run("open", `${url}/empty`)).toBe("HTTP 204 No Content\n");
});

test("a file is opened by its name, even one that does not look like a path", async () => {
  const { run, scene } = await command(llmynx);
  for (const name of ["my setup.py", "a #1.md"]) scene.write(`data/home/smith/${name}`, "Notes");
  for (const typed of ["my setup.py", "~/my setup.py", "a #1.md"]) expect(await run("open", typed)).toBe("Notes\n");
});

test("a password in the address is sent to that site alone, and is not shown", async () => {
  const other = await serve({ "/": "there" });
  const site = await serve({ "/": [302, "text/html", "", { location: other.url }] });
  const { run } = await command(llmynx);
  expect(await run("open", site.url.replace("//", "//me:p%40ss@"))).toBe(`<${other.url}/>\nthere\n`);
  expect(site.requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
  expect(other.requests[0].headers.authorization).toBeUndefined();
});

test("a long page is reduced once while it is unchanged, keeping only real link numbers", async () => {
  const pages = { "/": LONG };
  const { url } = await serve(pages);
  const script = () => ({ text: "<think>hm</think>Gist [1], made up [44]\x1b" });
  const { run, requests, ledger } = await command(llmynx, { script, config: PRICED });
  expect(await run("open", url)).toMatch(/\nGist \[1\], made up \^\[\n\(Summary;/);
  await run("open", url);
  expect(await run("find", "paragraph 900")).toContain("902: Paragraph 900 tells");
  expect(await run("more")).toMatch(/^First \[1\]\nParagraph 0[^]*\(Lines 1-\d+ of 1501; llmynx more/);
  expect(await run("more", "1500")).toMatch(/^Paragraph 1498[^]*\(Lines 1500-1501 of 1501\)\n$/);
  expect(await run("more")).toBe("(End of page.)\n");
  expect(requests).toHaveLength(1);
  expect(requests[0].tool).toBeUndefined();
  expect(requests[0].text).toMatch(/First \[1\][^]*Paragraph 1499/);
  expect(ledger.spent).toBeGreaterThan(0);
  pages["/"] += "<p>News";
  await run("open", url);
  expect(requests).toHaveLength(2);
});

test("a small window takes several calls that each fit, and never more than eight", async () => {
  const { url } = await serve({ "/": LONG, "/huge": paragraphs(20_000) });
  const { run, requests } = await command(llmynx, { config: { tokenMax: 10_000 } });
  await run("open", url);
  expect(requests).toHaveLength(3);
  expect(requests.flatMap(({ text }) => text.match(/Paragraph \d+ tells of things/g))).toHaveLength(1500);
  expect(await run("open", `${url}/huge`)).toMatch(/Summary of the first \d+%/);
  expect(requests).toHaveLength(3 + 8);
  for (const { text, maxOutputTokens } of requests)
    expect(estimateTokens(text) + maxOutputTokens).toBeLessThanOrEqual(10_000);
});

test.each([
  ["a refused request", { script: () => ({ status: 400 }) }],
  ["an empty answer", { script: () => ({ text: "" }) }],
  ["the spend limit", { config: { ...PRICED, spendLimitDollars: 0.01 } }],
])("after %s the first part is shown", async (_, options) => {
  const { url } = await serve({ "/": LONG });
  const { run } = await command(llmynx, options);
  const [, last] = /No summary[^]*First \[1\][^]*Paragraph (\d+) .*\n\(Lines/.exec(await run("open", url));
  expect(await run("more")).toMatch(new RegExp(`^Paragraph ${Number(last) + 1} `));
});

test("a fragment, or main content that fits, is shown with no model", async () => {
  const { url } = await serve({ "/": LONG, "/menus": `<nav>${LONG}</nav><main>The point</main>` });
  const { run, requests } = await command(llmynx);
  expect(await run("open", `${url}/#p700`)).toMatch(/>\nParagraph 700 /);
  expect(await run("open", `${url}/menus`)).toMatch(/>\nThe point\n\(Lines 1-1 of/);
  expect(await run("more")).toContain("First [1]");
  expect(requests).toHaveLength(0);
});

test.each([200, 1000])("everything fits an output budget of %i", async (outputTokenMax) => {
  const links = Array.from({ length: 400 }, (_, i) => `<p><a href=/${i}>Link ${i}</a>`).join("");
  const { url } = await serve({ "/": `<title>${"Long title ".repeat(50)}</title>${links}` });
  const script = () => ({ text: "wordy ".repeat(5000) });
  const { run } = await command(llmynx, { script, config: { outputTokenMax } });
  for (const args of [["open", url], ["more"], ["find", "link"], ["links", url], ["links", url, "2"]]) {
    expect(estimateTokens(await run(...args)), args[0]).toBeLessThanOrEqual(outputTokenMax);
  }
});

test("search shows titles, sites and snippets, and its links skip the redirector", async () => {
  const { url: target } = await serve({ "/found": "Found it" });
  const result = (kind, title) => {
    const href = `/l/?uddg=${encodeURIComponent(`${target}/found`)}&amp;rut=1f`;
    return `<div class="result results_links ${kind}"><h2 class="result__title"><a class="result__a" href="${href}">${title}</a></h2>
      <a class="result__url" href="${href}">site</a><a class="result__snippet" href="${href}">About <b>it</b>.</a></div>`;
  };
  const form = "<form><select name=kl><option>All Regions</select></form>";
  const site = await serve({ "/html/": form + result("result--ad", "Buy") + result("web-result", "The <b>one</b>") });
  const { run } = await command(llmynx, { env: { SEARCH_URL: `${site.url}/html/?q=%s` } });
  expect(await run("search", "c++", "$& #x")).toBe(`The one [1] ${new URL(target).host}\n  About it.\n`);
  expect(site.requests[0].url).toBe("/html/?q=c%2B%2B%20%24%26%20%23x");
  expect(await run("follow", "1")).toContain("Found it");
  expect(site.requests).toHaveLength(1);
});

test("any other search page is shown as a page", async () => {
  const { url } = await serve({ "/": "<li><a href=/a>Hit</a>" });
  const { run } = await command(llmynx, { env: { SEARCH_URL: `${url}/?q=%s` } });
  expect(await run("search", "x")).toBe("- Hit [1]\n");
});

test("limits and failures name their cause", async () => {
  const site = await serve({
    "/big": [200, "text/html", gzipSync(Buffer.alloc(17 * 2 ** 20, "a")), { "content-encoding": "gzip" }],
    "/loop": [302, "text/html", "", { location: "/loop" }],
    "/to-file": [302, "text/html", "", { location: "file:///notes.html" }],
    "/not-gzip": [200, "text/html", "plain", { "content-encoding": "gzip" }],
    "/cut-off": (_, response) =>
      response.writeHead(200, { "content-length": 99 }).write("<p>", () => response.destroy()),
    "/deep": "<div>".repeat(5000),
  });
  const { refusal } = await command(llmynx);
  expect(await refusal("open", `${site.url}/big`)).toMatch(/over 16 MB/);
  expect(await refusal("open", `${site.url}/loop`)).toMatch(/redirects over 20 times/);
  expect(await refusal("open", `${site.url}/to-file`)).toMatch(/not http or https/);
  expect(await refusal("open", `${site.url}/not-gzip`)).toMatch(/Could not load/);
  expect(await refusal("open", `${site.url}/cut-off`)).toMatch(/Could not load/);
  expect(await refusal("open", `${site.url}/deep`)).toMatch(/nests over/);
  expect(await refusal("open")).toMatch(/Usage/);
  expect(await refusal("open", "./")).toMatch(/not a file/);
  const gone = await serve({});
  gone.close();
  expect(await refusal("open", gone.url)).toMatch(/ECONNREFUSED/);
});

test("a page that never ends can be killed, and is given up on at the time limit", async () => {
  const site = await serve({ "/": (_, response) => response.write("<p>") });
  const { call, refusal } = await command(llmynx);
  const killer = new AbortController();
  const answer = call(["open", site.url], { signal: killer.signal });
  await until(() => site.requests.length === 1, "the request");
  killer.abort();
  expect((await answer).status).toBe(1);
  vi.spyOn(AbortSignal, "timeout").mockReturnValueOnce(AbortSignal.abort());
  expect(await refusal("open", site.url)).toMatch(/over 45 seconds/);
});

needing("bwrap")("in a sandbox, files are read as the shell would read them", async () => {
  const { run, refusal, scene, hidden } = await command(llmynx, { config: { sandbox: true } });
  writeFileSync(join(hidden, "key.txt"), "SECRET");
  symlinkSync(join(hidden, "key.txt"), join(scene.home, "link.txt"));
  writeFileSync(join(scene.home, "index.html"), "<a href=link.txt>Key</a>");
  expect(await run("open", "index.html")).toContain("Key [1]");
  expect(await refusal("follow", "1")).toMatch(/does not exist/);
  expect(await refusal("open", `file://${hidden}/key.txt`)).toMatch(/does not exist/);
});

needing("bwrap")("with the sandbox's network off, nothing connects", async () => {
  const { url, requests } = await serve({ "/": HOME });
  const { refusal } = await command(llmynx, {
    config: { sandbox: { network: false } },
    env: { SEARCH_URL: `${url}/?q=%s` },
  });
  for (const args of [
    ["open", url],
    ["links", url],
    ["search", "x"],
  ]) {
    expect(await refusal(...args)).toMatch(/no network.*server that you started.*curl/);
  }
  expect(requests).toHaveLength(0);
});

test("no part of a secret is left where a line is cut", async () => {
  const { url } = await serve({ "/": `needle ${"a ".repeat(188)}${KEYS.OPENAI_API_KEY} ${"b ".repeat(50)}` });
  const { run } = await command(llmynx);
  await run("open", url);
  expect(await run("find", "needle")).toContain("a [secret] b");
});
