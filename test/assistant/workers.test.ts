import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import { readElf } from "../../src/assistant/inspect/elf.js";
import { namedTarget } from "../../src/assistant/inspect/probe.js";
import { TextMasker } from "../../src/assistant/secrets.js";
import { toolOf } from "../../src/assistant/workers/tools.js";
import { loadWorkers } from "../../src/assistant/workers/worker.js";
import { Masker } from "../../src/base/secrets.js";
import { needing } from "../support/programs.js";
import { BIN, ROOT, Scene } from "../support/scene.js";
import { plan, replies } from "./support.js";

const workers = await loadWorkers();

function gather(scene, name, input = {}, worker = workers.get(name), limits?) {
  const surroundings = {
    cwd: scene.folder,
    home: scene.folder,
    variables: { PATH: process.env.PATH, EDITOR: "EDITOR-VALUE" },
    usersWords: "",
    masker: new TextMasker(new Masker([]), []),
    onProgress() {},
  };
  return toolOf(name, worker, surroundings, limits).func(input, { signal: new AbortController().signal });
}

test("every worker's file is found, with no list", () => {
  const files = readdirSync(join(ROOT, "src/assistant/workers")).filter((file) => file.endsWith(".worker.ts"));
  expect([...workers.keys()].map((name) => `${name}.worker.ts`)).toEqual(files.sort());
  expect(workers.size).toBeGreaterThanOrEqual(5);
});

test("a worker is held to its time and size", async () => {
  const run = (work, limits) => gather(new Scene(), "x", {}, { schema: z.object({}), gather: work }, limits);
  expect(await run(() => new Promise(() => {}), { timeoutMs: 10, tokenMax: 100 })).toBe("No result within 0.01 s.");
  expect(
    (
      await run(
        async () =>
          Array(9999)
            .fill(0)
            .map((_, n) => `line ${n}`),
        { timeoutMs: 9000, tokenMax: 100 },
      )
    ).length,
  ).toBeLessThan(600);
});

test.each([
  ".env",
  "prod.env",
  ".ssh/work",
  "tls/server.KEY",
  ".aws/credentials",
  ".pgpass",
  "secrets.yaml",
  ".bash_history",
])("%s is described, not read, even through a link", async (name) => {
  const scene = new Scene();
  symlinkSync(scene.write(name, "INSIDE"), join(scene.folder, "innocent"));
  for (const path of [name, "innocent"]) {
    const findings = await gather(scene, "file_analysis", { path });
    expect(findings).toMatch(/file of 6 bytes[^]*withheld/);
    expect(findings + (await gather(scene, "executable_analysis", { path }))).not.toContain("INSIDE");
  }
});

test("nor is a key under any name, or a process's environment", async () => {
  const scene = new Scene();
  scene.write("notes", "-----BEGIN OPENSSH PRIVATE KEY-----\nINSIDE\n");
  for (const path of ["~/notes", "/proc/self/environ"])
    expect(await gather(scene, "file_analysis", { path })).toMatch(/withheld\.$/);
});

test("a pipe, a device and a broken link are named, and not opened", async () => {
  const scene = new Scene();
  execFileSync("mkfifo", [join(scene.folder, "pipe")]);
  symlinkSync("gone", join(scene.folder, "link"));
  for (const name of ["file_analysis", "executable_analysis"]) {
    expect(await gather(scene, name, { path: "./pipe" })).toContain("named pipe");
    expect(await gather(scene, name, { path: "/dev/zero" })).toContain("device");
    expect(await gather(scene, name, { path: "./link" })).toContain("broken link: gone does not exist");
  }
});

needing("cc")("a library that another library needs is found missing, and the program is not run", async () => {
  const scene = new Scene();
  const cc = (...args) => execFileSync("cc", args, { cwd: scene.folder });
  scene.write("inner.c", "int inner(void) { return 0; }");
  scene.write("outer.c", "int inner(void); int outer(void) { return inner(); }");
  scene.write(
    "main.c",
    `#include <stdio.h>\nint outer(void); int main(void) { fopen("${scene.folder}/ran", "w"); return outer(); }`,
  );
  const linking = ["-L.", "-Wl,-rpath,$ORIGIN"];
  cc("-shared", "-fPIC", "inner.c", "-o", "libinner.so");
  cc("-shared", "-fPIC", "outer.c", "-o", "libouter.so", ...linking, "-linner");
  cc("main.c", "-o", "app", ...linking, "-louter");
  expect(await gather(scene, "executable_analysis", { path: "./app" })).toContain("All its libraries are present");
  rmSync(join(scene.folder, "libinner.so"));
  expect(await gather(scene, "executable_analysis", { path: "./app" })).toMatch(
    /missing libraries: libinner\.so \(for .*libouter/,
  );
  expect(existsSync(join(scene.folder, "ran"))).toBe(false);
});

needing("bwrap")("a noexec mount is named", async () => {
  const scene = new Scene();
  const inside = `mkdir m && mount -t tmpfs -o noexec none m && cp /bin/sh m/ && exec "$0" ask --deep why`;
  const args = ["--dev-bind", "/", "/", "--unshare-user", "--uid", "0", "--cap-add", "ALL", "sh", "-c", inside, BIN];
  const script = replies(plan(["executable_analysis", { path: "m/sh" }]));
  const { requests, stderr } = await scene.naisys(args, script, { program: "bwrap" });
  expect(requests[1]?.text, stderr).toContain(`Problem: ${scene.folder}/m is mounted noexec.`);
});

test("any bytes after ELF's mark can be read", async () => {
  const scene = new Scene();
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(0, 0, 0, 1, 2, 3, 64, 255), { minLength: 60, maxLength: 400, size: "max" }),
      async (rest) => {
        const bytes = Buffer.from([0x7f, 69, 76, 70, ...rest]);
        expect((await readElf(scene.write("odd", bytes), bytes.length)).machine).toBeTypeOf("string");
      },
    ),
  );
});

test("a command is looked for on the PATH, and a download that is a web page is named", async () => {
  const scene = new Scene();
  chmodSync(scene.write("tool", "<!DOCTYPE html><title>404</title>"), 0o755);
  expect(await gather(scene, "executable_analysis", { path: "tool" })).toMatch(/not on the PATH[^]*web page/);
  expect(await gather(scene, "executable_analysis", { path: "ls" })).not.toContain("Problem");
});

test("the system and the hardware, with no variable but PATH", async () => {
  const scene = new Scene();
  const system = await gather(scene, "system_info");
  expect(system).toMatch(/PATH: \/[^]*node: v\d+/);
  expect(system).not.toContain("EDITOR-VALUE");
  expect(await gather(scene, "hardware_info")).toMatch(
    /\d+ usable cores[^]*Memory: [\d.]+ [MG]iB[^]*GPU: [^]*Disk of \/: .* free of/,
  );
});

test.each([
  ["db.test", "why is DB.test:5432 down?", { host: "db.test", ports: [5432] }],
  ["https://db.test/x", "curl https://db.test/x", { host: "db.test", ports: [80, 443] }],
  ["db.test:5432", "psql -h db.test -p 5432", { host: "db.test", ports: [5432] }],
  ["db.test:6379", "why is db.test:5432 down", { host: "db.test", ports: [5432] }],
  ["[::1]:81", "curl [::1]:81", { host: "::1", ports: [81] }],
  ["leak.db.test", "why is db.test down", undefined],
  ["db.test", "why is my.db.test down", undefined],
  ["127.0.0.1", "why is 127.0.0.10 down", undefined],
  ["db.test; id", "db.test; id", undefined],
])("the target %j, when the user wrote %j", (address, words, target) =>
  expect(namedTarget(address, words)).toEqual(target),
);
