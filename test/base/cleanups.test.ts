import { expect, test } from "vitest";
import { Cleanups } from "../../src/base/cleanups.js";

test("all run, last first, though one fails, and the failure is reported", async () => {
  const ran = [];
  const cleanups = new Cleanups();
  cleanups.add(() => ran.push("keyboard"));
  cleanups.add(() => Promise.reject(new Error("the store is gone")));
  cleanups.add(async () => ran.push("shell"));
  await expect(cleanups.run()).rejects.toThrow("the store is gone");
  expect(ran).toEqual(["shell", "keyboard"]);
});
