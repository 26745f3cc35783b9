import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { MARKUP, numbered, overflowsSideways, PHONE, sharedChromium } from "../report/support.js";
import { needing } from "../support/programs.js";
import { Scene } from "../support/scene.js";

const open = sharedChromium();
const urlOf = (scene, name) => pathToFileURL(join(scene.data, "logs", name)).href;
const allIn = (folder, prefix = "") =>
  readdirSync(folder)
    .filter((name) => name.startsWith(prefix))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");

needing("chromium")("a reader walks through the sessions, and markup is only text", async () => {
  const scene = new Scene();
  const file = scene.write("markup.txt", MARKUP);
  await scene.run([{ text: MARKUP, command: `cat ${file}` }, "endsession next", "seq -f 'row %g' 40"], {
    args: ["--task", MARKUP],
  });
  const { page, errors, asked } = await open(urlOf(scene, "smith-log.html"));
  expect(await page.locator("h2").allInnerTexts()).toEqual([
    expect.stringMatching(/^Session 2/),
    expect.stringMatching(/^Completed/),
  ]);
  expect(await page.locator("body").innerText()).not.toContain("row 20");
  await page.getByText("33 more lines").click();
  expect(await page.locator("body").innerText()).toContain("row 20");

  await page.getByRole("link", { name: "Older" }).click();
  await page.getByText("Session 1").waitFor();
  for (const kind of [".session", ".reply", ".output"]) expect(await page.locator(kind).innerText()).toContain(MARKUP);
  expect(await page.locator("script, img").count()).toBe(0);
  await page.getByRole("link", { name: "Newer" }).click();
  await page.getByText("Session 2").waitFor();
  await page.getByRole("link", { name: "All agents" }).click();
  await page.getByRole("link", { name: "smith" }).first().click();
  await page.waitForURL(/smith-log\.1\.html$/);
  expect([errors, asked.filter((url) => !url.endsWith(".html"))]).toEqual([[], []]);

  await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow(/Content Security Policy/);
});

needing("chromium")("on a phone nothing scrolls sideways, and a link leads to the end", async () => {
  const scene = new Scene();
  const commands = [`echo ${"wide".repeat(200)}`, ...numbered(12, "seq")];
  await scene.run(commands, { config: { username: "a".repeat(64) } });
  for (const name of [`${"a".repeat(64)}-log.html`, "combined-log.html"]) {
    const { page } = await open(urlOf(scene, name), PHONE);
    expect(await overflowsSideways(page, PHONE.viewport.width)).toBe(false);
    const endIsOnScreen = async () => (await page.locator(".result").boundingBox()).y < PHONE.viewport.height;
    expect(await endIsOnScreen()).toBe(false);
    await page.getByRole("link", { name: "End" }).click();
    await expect.poll(endIsOnScreen, { timeout: 30_000 }).toBe(true);
  }
});

test("secrets are masked", async () => {
  const scene = new Scene();
  const secret = "ghp-a-long-secret-0123456789";
  await scene.run(['echo "it is $GITHUB_TOKEN"'], { config: { shellEnv: { GITHUB_TOKEN: secret } } });
  const logs = allIn(join(scene.data, "logs"));
  expect(logs).toContain("it is [secret]");
  expect(logs).not.toContain(secret);
});

test("nothing that is typed at the debug prompt is published", async () => {
  const scene = new Scene();
  const typed = ["echo PRIVATE-1", "talk PRIVATE-2", "(sleep 60; : PRIVATE-3) &", "", "endsession PRIVATE-4", ""];
  const input = [...typed, "completetask PRIVATE-5", "", "exit", ""].join("\n");
  const { stdout, turns } = await scene.naisys([scene.agent()], ["echo first", "echo second"], { input });
  expect(turns[1].text).toContain("PRIVATE-4");
  expect(stdout).toContain("PRIVATE-5");
  const logs = allIn(join(scene.data, "logs"));
  for (const shown of ["echo second", "the admin said something", "<h2>completed"]) expect(logs).toContain(shown);
  expect(logs).not.toContain("PRIVATE");
});

test("several processes share the combined log", async () => {
  const scene = new Scene();
  const names = ["ann", "bob", "cat"];
  const runs = names.map((username) => {
    const commands = numbered(25, username).map((line) => `echo ${line}. | tr a-z A-Z; seq -f '<<<<<<<<<< %g' 200`);
    return scene.naisys(["run", scene.agent({ username, tokenMax: 500_000 }, `${username}.yaml`)], commands);
  });
  expect((await Promise.all(runs)).map(({ code }) => code)).toEqual([0, 0, 0]);
  const combined = allIn(join(scene.data, "logs"), "combined-log.").split("<!doctype").slice(1, -1);
  expect(combined.length).toBeGreaterThan(1);
  for (const name of names.map((one) => one.toUpperCase())) {
    expect(combined.join("").match(new RegExp(`${name} \\d+`, "g"))).toEqual(numbered(25, name));
  }
});

test("a log that cannot be written is told of once, and stops nobody", async () => {
  const scene = new Scene();
  scene.write("www/logs", "a file");
  const env = { WEBSITE_FOLDER: join(scene.folder, "www") };
  const { stdout } = await scene.run(["echo one", "echo two"], { env, args: ["--json"] });
  expect(stdout.match(/Cannot write the HTML logs/g)).toHaveLength(1);
  expect(JSON.parse(stdout.trim().split("\n").at(-1))).toMatchObject({ type: "result", status: "completed" });
});

needing("bwrap")("a sandboxed agent can write the website, but not change or move its logs", async () => {
  const scene = new Scene();
  const www = join(scene.folder, "www");
  const { seen } = await scene.run([`cd ${www}; touch index.html logs/planted; mv logs moved; ls . logs`], {
    config: { sandbox: true },
    env: { WEBSITE_FOLDER: www },
  });
  expect(seen[0]).toContain("Read-only file system");
  expect(readdirSync(www)).toEqual(["index.html", "logs"]);
  expect(allIn(join(www, "logs"))).toContain("Read-only file system");
});
