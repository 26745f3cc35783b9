import { chmodSync, existsSync, readFileSync, truncateSync } from "node:fs";
import { createServer } from "node:net";
import { machine } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plan, replies } from "../assistant/support.js";
import { freePort } from "../support/loopback.js";
import { KEYS, listening, Scene } from "../support/scene.js";

/** What the model reads after one round of these workers. */
async function findings(scene, question, ...steps) {
  const { code, requests, stdout, stderr } = await scene.naisys(["ask", "--deep", question], replies(plan(...steps)));
  expect([code, requests.length, stdout], stderr).toEqual([0, 2, "ANSWER\n"]);
  return requests[1].text.slice(requests[1].text.indexOf("Steps:"));
}

test("scenario: a program for another architecture", async () => {
  const scene = new Scene();
  const program = readFileSync("/bin/sh");
  const [code, name] = machine() === "aarch64" ? [62, "x86_64"] : [183, "aarch64"];
  program.writeUInt16LE(code, 18);
  chmodSync(scene.write("tool", program), 0o755);
  const found = await findings(scene, "why won't ./tool run", ["executable_analysis", { path: "./tool" }]);
  expect(found).toContain(`for ${name}; this machine is ${machine()}`);
  expect(found.match(/Problem: .*/g)).toEqual(["Problem: it is built for another architecture."]);
});

test.each([
  ["its mode", "#!/bin/sh\ntrue\n", 0o644, /no execute permission/],
  ["its interpreter", "#!/usr/nowhere/sh\ntrue\n", 0o755, /\/usr\/nowhere\/sh does not exist.*There is \/.*sh/],
  ["an interpreter behind env", "#!/usr/bin/env pythonX\n", 0o755, /pythonX is not on the PATH/],
  ["CRLF", "#!/bin/sh\r\ntrue\r\n", 0o755, /ends in CRLF/],
  ["a BOM", "\ufeff#!/bin/sh\ntrue\n", 0o755, /not the very first two bytes/],
])("scenario: a script that will not run for %s", async (_cause, content, mode, cause) => {
  const scene = new Scene();
  chmodSync(scene.write("run.sh", content), mode);
  const found = await findings(scene, "why won't run.sh run", ["executable_analysis", { path: "./run.sh" }]);
  expect(found.match(/Problem: .*/g)).toEqual([expect.stringMatching(cause)]);
});

test("scenario: the biggest file here", async () => {
  const scene = new Scene();
  for (let count = 0; count < 600; count++) scene.write(`file${count}`, "x".repeat(count));
  truncateSync(scene.write("z/.cache/old dump.bin", ""), 5 * 2 ** 20);
  const found = await findings(scene, "what is the biggest file here", ["file_analysis", { path: "." }]);
  expect(found).toContain("Biggest files:\n5.0 MiB z/.cache/old dump.bin\n599 bytes file599\n");
});

test("scenario: an address that cannot be reached", async () => {
  const openPort = await listening(createServer((socket) => socket.destroy()));
  const closedPort = await freePort();
  const found = await findings(
    new Scene(),
    `127.0.0.1:${openPort} works, so why not http://127.0.0.1:${closedPort}/app?`,
    ["network_conf", { host: `http://127.0.0.1:${closedPort}/app` }],
    ["network_conf", { host: `127.0.0.1:${openPort}` }],
  );
  expect(found).toContain(`127.0.0.1 port ${closedPort}: connection refused: nothing listens there`);
  expect(found).toContain(`127.0.0.1 port ${openPort}: accepts connections`);
  expect(found).toMatch(new RegExp(`Listening on TCP: .*127.0.0.1:${openPort}\\b`));
});

test("a host that the user did not name is not probed", async () => {
  let visits = 0;
  const port = await listening(
    createServer((socket) => {
      visits++;
      socket.destroy();
    }),
  );
  const found = await findings(new Scene(), "am I online", ["network_conf", { host: `127.0.0.1:${port}` }]);
  expect([found.includes("was not probed"), visits]).toEqual([true, 0]);
});

test("an unknown worker, bad input and a missing file are reported back, and a path is only data", async () => {
  const scene = new Scene();
  scene.write("app.conf", `port = 81\nupstream ${KEYS.OPENAI_API_KEY}\npassword = hunter2x\n`);
  const found = await findings(
    scene,
    "what is wrong",
    ["run_command", { command: "touch ran" }],
    ["file_analysis", undefined],
    ["file_analysis", { path: "$(touch ran); touch ran" }],
    ["file_analysis", { path: "app.conf" }],
  );
  expect(found).toMatch(/no tool "run_command"[^]*Bad input for file_analysis[^]*touch ran does not exist/);
  expect(found).toContain("port = 81\nupstream [secret]\npassword = [secret]");
  expect(existsSync(join(scene.folder, "ran"))).toBe(false);
});

test("the model may ask for more, up to three rounds, and the user sees each worker", async () => {
  const scene = new Scene();
  const rounds = ["one", "two", "three"].map(
    (path) => (scene.write(path, `IN-${path}`), plan(["file_analysis", { path }])),
  );
  const answer = '1. Put {"steps": 3} in it.\n2. Run it.';
  const { stdout, stderr, requests } = await scene.naisys(["ask", "--deep", "why"], replies(...rounds, answer));
  expect([stdout, stderr]).toEqual([
    `${answer}\n`,
    "· file_analysis one\n· file_analysis two\n· file_analysis three\n",
  ]);
  expect(requests.map(({ text }) => text.includes("hardware_info"))).toEqual([true, true, true, false]);
  expect(requests[3].text).toMatch(/IN-one[^]*IN-two[^]*IN-three/);

  const endless = await scene.naisys(["ask", "--deep", "why"], () => rounds[0]);
  expect([endless.code, endless.requests.length, endless.stdout]).toEqual([1, 4, ""]);
  expect(endless.stderr).toContain("no answer after 3 rounds");
});

test("a broken plan is asked for again, and a question that needs no worker costs one call", async () => {
  const scene = new Scene();
  const mended = await scene.naisys(
    ["ask", "--deep", "why"],
    replies('{"steps":[{"tool":', plan(["hardware_info", {}])),
  );
  expect([mended.stdout, mended.requests.length]).toEqual(["ANSWER\n", 3]);
  const direct = await scene.naisys(["ask", "--deep", "hello"], replies('{"answer":"Hello."}'));
  expect([direct.stdout, direct.requests.length]).toEqual(["Hello.\n", 1]);
});
