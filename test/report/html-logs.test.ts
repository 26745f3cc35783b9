import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "parse5";
import { expect, onTestFinished, test } from "vitest";
import { talkEvent } from "../../src/agent/inbox.js";
import { describeResult } from "../../src/agent/wording.js";
import { printable } from "../../src/base/text.js";
import { HtmlLogs } from "../../src/report/html/logs.js";
import { PAGE_BYTES } from "../../src/report/html/pages.js";
import { folded } from "../../src/report/html/text.js";
import { scratchFolder, until } from "../support/scene.js";
import { MARKUP, numbered } from "./support.js";

const session = (number, text = "") => ({ type: "session", number, model: "m", text });
const output = (text) => ({ type: "output", text });
const completed = (result) => ({ type: "result", status: "completed", result, turns: 1, costDollars: 0 });

const nodesOf = (node) => [node, ...(node.childNodes ?? []).flatMap(nodesOf)];
const elements = (node, tag) => nodesOf(node).filter(({ tagName }) => tagName === tag);
const textOf = (node) => nodesOf(node).reduce((text, { value = "" }) => text + value, "");

class Site {
  root = scratchFolder();
  folder = join(this.root, "www/logs");
  failures = [];

  path = (name) => join(this.folder, name);
  read = (name) => fs.readFileSync(this.path(name), "utf8");
  names = () => fs.readdirSync(this.folder).sort();
  entries = (name) => elements(parse(this.read(name)), "pre").map(textOf);

  /** As a new process would. */
  open(agent = "smith") {
    const logs = new HtmlLogs(this.folder, (text) => this.failures.push(text));
    const listener = logs.writerFor(agent);
    const hear = (event) => listener({ ...event, agent, time: new Date().toISOString() });
    const write = (...events) => {
      events.forEach(hear);
      logs.flush();
    };
    return Object.assign(write, { hear });
  }
}

test("an event is written soon after it happens", async () => {
  const site = new Site();
  site.open().hear(output("news"));
  await until(() => fs.existsSync(site.path("combined-log.html")), "the combined log");
  expect([site.entries("smith-log.html"), site.entries("combined-log.html")]).toEqual([["news"], ["news"]]);
});

test("a session or a new job begins a page, a resume goes on, and earlier pages stay", () => {
  const site = new Site();
  site.open()(session(1), output("a"), session(2), output("b"));
  site.open()(output("resumed"));
  site.open()(session(1), output("c"));
  expect([1, 2, 3].map((n) => site.entries(`smith-log.${n}.html`))).toEqual([["a"], ["b", "resumed"], ["c"]]);
  expect(site.read("smith-log.html")).toBe(site.read("smith-log.3.html"));
  expect(site.entries("combined-log.html")).toEqual(["a", "b", "resumed", "c"]);
  expect(site.names().filter((name) => !name.endsWith(".html"))).toEqual([]);
});

test("the numbers go on when old pages, or the name of the latest, have been deleted", () => {
  const site = new Site();
  site.open()(session(1), session(2), session(3));
  fs.rmSync(site.path("smith-log.html"));
  site.open()(output("a"));
  for (const n of [1, 2]) fs.rmSync(site.path(`smith-log.${n}.html`));
  site.open()(output("b"));
  expect(site.entries("smith-log.3.html")).toEqual(["a", "b"]);
});

test("pages are bounded, and writers that share one lose nothing", () => {
  const site = new Site();
  const writers = [site.open("ann"), site.open("bob")];
  const texts = numbered(60).map((line) => `${line} ${"x".repeat(20_000)}`);
  texts.forEach((text, i) => writers[i % 2](output(text)));
  const pages = site.names().filter((name) => /^combined-log\.\d/.test(name));
  expect(pages).toHaveLength(3);
  expect(pages.flatMap(site.entries).join("")).toBe(texts.join(""));
  for (const name of site.names()) expect(fs.statSync(site.path(name)).size).toBeLessThan(PAGE_BYTES + 25_000);
  expect(site.read("combined-log.html")).toBe(site.read("combined-log.3.html"));
});

test("any text comes out as the same text, folded or not", () => {
  const piece = fc.oneof(
    fc.constantFrom(MARKUP, "\n", "\n".repeat(9), "😀".repeat(700), "\x1b[2J\0", "$&"),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join("");
      const page = parse(folded(text));
      expect(elements(page, "pre").map(textOf).join("")).toBe(printable(text.trimEnd()));
      for (const { nodeName } of nodesOf(page))
        expect(nodeName).toMatch(/^(#document|html|head|body|pre|details|summary|#text)$/);
    }),
  );
});

test("a long output shows its start and its end, and a huge one is cut", () => {
  const page = parse(folded([...numbered(99), "[exit 1]"].join("\n")));
  const [start, , end] = elements(page, "pre").map(textOf);
  expect([start, end]).toEqual(["line 1\nline 2\nline 3\nline 4\n", "line 98\nline 99\n[exit 1]"]);
  expect(elements(page, "summary").map(textOf)).toEqual(["93 more lines"]);
  expect(folded("x".repeat(5_000_000)).length).toBeLessThan(70_000);
});

test("an entry that was cut short anywhere does not swallow the next", () => {
  const site = new Site();
  site.open()(session(1), output(numbered(20).join("\n")));
  const whole = site.read("smith-log.html");
  for (let end = whole.indexOf("<article class=output"); end < whole.length; end += 3) {
    fs.writeFileSync(site.path("smith-log.html"), whole.slice(0, end));
    site.open()(output("next"));
    const articles = elements(parse(site.read("smith-log.html")), "article");
    const holders = articles.filter((article) => textOf(article).includes("next"));
    expect(holders.map((article) => elements(article, "pre").map(textOf))).toEqual([["next"]]);
  }
});

test("talk, hand-overs, background output, notices and a result that the admin gave are not published", () => {
  const site = new Site();
  site.open()(
    session(1, "the task"),
    talkEvent("PRIVATE"),
    output(`flushed\n${talkEvent("PRIVATE\nPRIVATE").text}`),
    output(describeResult({ background: "PRIVATE", output: "its own", outcome: { state: "exited", status: 0 } })),
    { type: "notice", level: "error", text: "PRIVATE" },
    session(2, "Hand-over from your last session:\nPRIVATE"),
    { type: "message", kind: "notice", from: "runner", text: "[the admin ended the task]" },
    completed("PRIVATE"),
    output(""),
    completed("the model's result"),
  );
  expect(site.names().map(site.read).join("")).not.toContain("PRIVATE");
  expect(site.entries("combined-log.html")).toEqual(
    expect.arrayContaining(["the task", "[background output is not published]\nits own", "the model's result"]),
  );
});

const PLANTS = {
  "a symbolic link": (path, outside) => fs.symlinkSync(outside, path),
  "a dangling link": (path, outside) => fs.symlinkSync(`${outside}.new`, path),
  "a hard link": (path, outside) => fs.linkSync(outside, path),
  "a FIFO": (path) => execFileSync("mkfifo", [path]),
};

test.each(Object.keys(PLANTS))("%s in a page's place is never written to", (kind) => {
  const site = new Site();
  const outside = join(site.root, "outside");
  fs.writeFileSync(outside, "untouched");
  fs.mkdirSync(site.folder, { recursive: true });
  const plant = (name) => {
    fs.rmSync(site.path(name), { force: true });
    PLANTS[kind](site.path(name), outside);
  };
  for (const name of ["smith-log.html", "smith-log.1.html", "combined-log.html"]) plant(name);
  const write = site.open();
  write(session(1), output("a"));
  for (const name of ["smith-log.html", "smith-log.2.html"]) plant(name);
  write(output("b"));
  expect([site.entries("smith-log.html"), site.entries("combined-log.html")]).toEqual([["b"], ["a", "b"]]);
  expect(fs.readFileSync(outside, "utf8")).toBe("untouched");
  expect([fs.readdirSync(site.root).sort(), site.failures]).toEqual([["outside", "www"], []]);
});

test("a link in the folder's place is refused once, and the logs go on when it is gone", () => {
  const site = new Site();
  const write = site.open();
  write(session(1));
  const elsewhere = scratchFolder();
  fs.rmSync(site.folder, { recursive: true });
  fs.symlinkSync(elsewhere, site.folder);
  write(output("a"), output("b"));
  expect(fs.readdirSync(elsewhere)).toEqual([]);
  expect(site.failures).toEqual([expect.stringMatching(/Cannot write the HTML logs.*not a folder.*WEBSITE_FOLDER/)]);
  fs.rmSync(site.folder);
  write(output("c"));
  expect(site.entries("smith-log.html")).toEqual(["c"]);
});

test("a folder with the latest page's name costs no entry", () => {
  const site = new Site();
  fs.mkdirSync(site.path("smith-log.html"), { recursive: true });
  site.open()(output("a"));
  expect([site.entries("smith-log.1.html"), site.entries("combined-log.html")]).toEqual([["a"], ["a"]]);
  expect(site.failures).toHaveLength(1);
});

test("another program's log is kept as page 0", () => {
  const site = new Site();
  fs.mkdirSync(site.folder, { recursive: true });
  fs.writeFileSync(site.path("smith-log.html"), "<table>older");
  site.open()(output("a"));
  expect([site.read("smith-log.0.html"), site.entries("smith-log.html")]).toEqual(["<table>older", ["a"]]);
});

test("an agent named combined is logged once", () => {
  const site = new Site();
  site.open("Combined")(output("a"));
  expect(site.names()).toEqual(["combined-log.1.html", "combined-log.html"]);
  expect(site.entries("combined-log.html")).toEqual(["a"]);
});

test("a web server may read the logs, whatever the umask", () => {
  const site = new Site();
  const before = process.umask(0o077);
  onTestFinished(() => void process.umask(before));
  site.open()(output("a"));
  expect([site.folder, site.path("smith-log.html")].map((path) => fs.statSync(path).mode & 0o777)).toEqual([
    0o755, 0o644,
  ]);
});
