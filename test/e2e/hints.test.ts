import { expect, test } from "vitest";
import { needing } from "../support/programs.js";
import { Scene } from "../support/scene.js";

test("the system prompt names the check, and stays small", async () => {
  const { turns } = await new Scene().run([], { config: { doneWhen: "test -d ." } });
  expect(turns[0].text).toMatch(/completetask runs a check.*test -d \./);
  expect(turns[0].inputTokens).toBeLessThan(650);
});

test("an apostrophe in single quotes gets a hint that works", async () => {
  const { seen, stdout } = await new Scene().run([
    "bash -c 'exit 2'",
    "completetask 'It's done'",
    ({ latest }) => `completetask 'It${/write it as (.*)\]/.exec(latest)[1]}s done'`,
  ]);
  expect(seen[0]).not.toContain("apostrophe");
  expect(stdout).toBe("It's done\n");
});

needing("bwrap")("the system prompt tells of the sandbox, and offers no search without a network", async () => {
  const { turns } = await new Scene().run([], { config: { sandbox: { network: false } } });
  expect(turns[0].text).toContain("sandbox with no network");
  expect(turns[0].text).not.toContain("search <words>");
});
