import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Masker } from "../../src/base/secrets.js";
import { startShell } from "../../src/shell/shell.js";
import { scratchFolder } from "../support/scene.js";

export const SECRET = 'sk-test-"quoted"-$0123456789';
export const exited = (status = 0) => ({ state: "exited", status });
export const WAITING = { state: "waiting" };

/** `say` prints its call as JSON, `slurp` prints its input, and `hold` answers when the test lets it. */
export async function openShell(overrides = {}, folder = scratchFolder()) {
  const home = join(folder, "home");
  mkdirSync(home, { recursive: true });
  const held = [];
  const run = async (call) => {
    if (call.name === "hold") await new Promise((release) => held.push({ release, signal: call.signal }));
    if (call.name === "slurp") return { status: 0, stdout: (await call.readInput()) ?? "no input", stderr: "" };
    if (call.name === "fail") return { status: 7, stdout: "out\n", stderr: call.args[0] };
    return { status: 0, stdout: `${JSON.stringify({ args: call.args, cwd: call.cwd })}\n`, stderr: "" };
  };
  const spillFolder = join(folder, "spill");
  const shell = await startShell({
    username: "smith",
    home,
    cwd: home,
    variables: { PATH: process.env.PATH, GIVEN_TOKEN: SECRET, GIVEN: "1" },
    spillFolder,
    builtins: { names: ["say", "slurp", "fail", "hold"], run },
    masker: new Masker([SECRET]),
    outputTokenMax: 4000,
    commandTimeoutSeconds: 30,
    ...overrides,
  });
  onTestFinished(() => shell.close());
  const output = async (command) => (await shell.run(command)).output;
  return { shell, output, folder, home, spillFolder, held };
}

export const pidsIn = (folder, name) =>
  existsSync(join(folder, name)) ? (readFileSync(join(folder, name), "utf8").match(/\d+/g) ?? []).map(Number) : [];
