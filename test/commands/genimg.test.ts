import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { genimg } from "../../src/commands/genimg.js";
import { needing } from "../support/programs.js";
import { command, serve } from "./reach-support.js";

const IMAGE = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 256));

async function painter(config = {}, { status = 200, meanwhile = () => {} } = {}) {
  const orders = [];
  const { url } = await serve({
    "/v1/images/generations": async (request, response) => {
      orders.push(await json(request));
      meanwhile();
      const usage = { input_tokens: 10, output_tokens: 1000 };
      const body =
        status === 200 ? { data: [{ b64_json: IMAGE.toString("base64") }], usage } : { error: { message: "unsafe" } };
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    },
  });
  const env = { OPENAI_BASE_URL: `${url}/v1` };
  const parts = await command(genimg, { config: { imageModel: "dalle3-1024", ...config }, env });
  return { ...parts, orders, at: (name) => join(parts.scene.home, name) };
}

test("without imageModel it says how to enable it", async () => {
  expect(await (await command(genimg)).refusal("a cat", "cat.png")).toMatch(/imageModel/);
});

needing("bwrap")("with the sandbox's network off, nothing is sent", async () => {
  const { refusal, orders } = await painter({ sandbox: { network: false } });
  expect(await refusal("a cat", "cat.png")).toMatch(/sandbox\.network/);
  expect(orders).toHaveLength(0);
});

test("the image is paid for and saved beside the caller, in the format of its extension", async () => {
  const { run, at, orders, ledger } = await painter();
  expect(await run("a cat", "-a $(cat).JPG")).toMatch(/dalle3-1024.*\nSaved .*\(\$0\.030\d\)/);
  expect(await run("a dog", "~/dog.webp")).toMatch(/^Saved/);
  expect(orders).toMatchObject([{ prompt: "a cat", output_format: "jpeg" }, { output_format: "webp" }]);
  expect(readFileSync(at("-a $(cat).JPG")).equals(IMAGE)).toBe(true);
  expect(statSync(at("dog.webp")).mode & 0o777).toBe(0o666 & ~process.umask());
  expect(ledger.spent).toBeGreaterThan(0);
});

test("a file is replaced through its symlink, and keeps its permissions", async () => {
  const { run, at } = await painter();
  writeFileSync(at("old.png"), "old", { mode: 0o640 });
  symlinkSync("old.png", at("link.png"));
  await run("a cat", "link.png");
  expect(statSync(at("old.png"))).toMatchObject({ size: IMAGE.length, mode: 0o100640 });
});

test("a bad request is refused before money is spent", async () => {
  const { refusal, at, orders } = await painter();
  mkdirSync(at("folder.png"));
  expect(await refusal("a cat", "cat.gif")).toMatch(/\.png, \.jpg or \.webp/);
  expect(await refusal("a cat", "none/cat.png")).toMatch(/none does not exist.*mkdir/);
  expect(await refusal("a cat", "folder.png")).toMatch(/not a file/);
  expect(await refusal("a cat", `${"x".repeat(300)}.png`)).toMatch(/too long/);
  expect(await refusal("a", "cat", "cat.png")).toMatch(/Usage/);
  expect(orders).toHaveLength(0);
});

test.each([
  ["the provider", {}, { status: 400 }, /unsafe/],
  ["the spend limit", { spendLimitDollars: 0.001 }, {}, /Spend limit/],
])("a call that %s refuses leaves the folder as it was", async (_, config, server, reason) => {
  const { refusal, at } = await painter(config, server);
  writeFileSync(at("cat.png"), "old");
  expect(await refusal("a cat", "cat.png")).toMatch(reason);
  expect(readFileSync(at("cat.png"), "utf8")).toBe("old");
  expect(readdirSync(at("."))).toEqual(["cat.png", "private"]);
});

needing("bwrap")("in a sandbox it writes only where the shell's files last", async () => {
  const { run, refusal, at, shelf, hidden, orders } = await painter({ sandbox: true });
  symlinkSync(join(shelf, "cat.png"), at("link.png"));
  expect(await refusal("a cat", join(shelf, "cat.png"))).toMatch(/cannot be written/);
  expect(await refusal("a cat", "link.png")).toMatch(/cannot be written/);
  expect(await refusal("a cat", join(hidden, "cat.png"))).toMatch(/do not last|cannot be written/);
  expect(orders).toHaveLength(0);
  await run("a cat", "cat.png");
  expect(statSync(at("cat.png")).size).toBe(IMAGE.length);
});

needing("bwrap")("a symlink made while the image is on its way does not lead out of the sandbox", async () => {
  const meanwhile = () => symlinkSync(join(shelf, "cat.png"), at("cat.png"));
  const { refusal, at, shelf } = await painter({ sandbox: true }, { meanwhile });
  expect(await refusal("a cat", "cat.png")).toMatch(/Read-only/);
  expect(readdirSync(shelf)).toEqual([]);
});
