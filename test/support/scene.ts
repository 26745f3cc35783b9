// One test's world: a scratch folder, a scripted model, and the built `naisys` run from outside.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { listenOnLoopback, scriptedEnvironment } from "./loopback.js";
import { startModel } from "./model-server.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, "bin/naisys.js");
export const FINISH = "completetask finished";
export const PRICED = { modelPrices: { local: { input: 10, output: 30 } } };
export const KEYS = {
  OPENAI_API_KEY: "sk-openai-test-0000000000000001",
  ANTHROPIC_API_KEY: "sk-ant-test-0000000000000002",
  GOOGLE_API_KEY: "google-test-0000000000000003",
};

export const NO_KEYS = { OPENAI_API_KEY: "", ANTHROPIC_API_KEY: "", GOOGLE_API_KEY: "" };
export const NO_MODEL = { ...NO_KEYS, LOCAL_LLM_URL: "", LOCAL_LLM_NAME: "" };

/** What the scripted model would bill at the `PRICED` rates. */
export const billed = (requests) =>
  requests.reduce((sum, { usage }) => sum + (usage ? usage.input * 10 + usage.output * 30 : 0), 0) / 1e6;

/** A script that gives these replies in order, then finishes. A string is a command. Calls with no tool get a note. */
export function inOrder(replies) {
  const left = [...replies];
  return (request) => {
    if (!request.tool) return { text: "SIDE-CALL-ANSWER" };
    const next = left.shift() ?? FINISH;
    const reply = typeof next === "function" ? next(request) : next;
    return typeof reply === "string" ? { command: reply } : reply;
  };
}

/** A script for a team: the first marker found in a request picks that agent's script. */
export const byMarker = (scripts) => (request) => {
  const marker = Object.keys(scripts).find((text) => request.text.includes(text));
  return marker ? scripts[marker](request) : { text: "SIDE-CALL-ANSWER" };
};

/** The same by name, for agents whose prompts hold `ROLE-name.` Each has a script, or a list of replies. */
export function byRole(scripts) {
  const marked = Object.entries(scripts).map(([name, one]) => [
    `ROLE-${name}.`,
    Array.isArray(one) ? inOrder(one) : one,
  ]);
  return byMarker(Object.fromEntries(marked));
}

export async function until(condition, what, limitMs = 30_000) {
  for (const end = Date.now() + limitMs; !(await condition()); await sleep(20)) {
    if (Date.now() > end) throw new Error(`never happened: ${typeof what === "function" ? what() : what}`);
  }
}

export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** A scratch folder that goes when the test ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "test-")));
  onTestFinished(() => void spawnSync("rm", ["-rf", folder])); // never throws, though a dying program may still write there
  return folder;
}

/** Has a server listen on loopback until the test ends. Resolves with its port. */
export function listening(server) {
  onTestFinished(() => void server.close().closeAllConnections?.());
  return listenOnLoopback(server);
}

/** Make one inside a test; it cleans up after it. */
export class Scene {
  folder = scratchFolder();
  data = join(this.folder, "data");
  home = join(this.data, "home/smith");

  write(name, content) {
    const file = join(this.folder, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  agent(config = {}, name = "smith.yaml") {
    const base = { username: "smith", shellModel: "local", agentPrompt: "ROLE-SMITH", spendLimitDollars: 5 };
    return this.write(name, JSON.stringify({ ...base, ...config }));
  }

  /** Every file under the data folder, as [path, content]. */
  stored() {
    return readdirSync(this.data, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((file) => [file, readFileSync(file, "latin1")]);
  }

  /** Starts the scripted model, and gives an environment in which every provider points at it. */
  async world(script = inOrder([]), extraEnv = {}) {
    const model = await startModel(Array.isArray(script) ? inOrder(script) : script);
    onTestFinished(() => model.close());
    const env = { ...scriptedEnvironment(model.url, this.folder), NAISYS_FOLDER: this.data, ...KEYS, ...extraEnv };
    return { model, env };
  }

  /** Starts `naisys ARGS`, or another program, in that world. `ended` resolves when it exits. */
  async start(args, script?, { env: extraEnv = {}, program = BIN, input = "" } = {}) {
    const { model, env } = await this.world(script, extraEnv);
    const child = spawn(program, args, { cwd: this.folder, env });
    onTestFinished(() => void child.kill("SIGKILL"));
    child.stdin.on("error", () => {}).end(input);
    const printed = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (printed[name] += text));
    const closed = once(child, "close");
    const ended = once(child, "exit").then(async ([code, signal]) => {
      await Promise.race([closed, sleep(1000)]);
      const turns = model.requests.filter((request) => request.tool);
      const seen = turns.slice(1).map((turn) => turn.latest);
      return { code: code ?? signal, ...printed, requests: model.requests, turns, seen };
    });
    return { child, printed, requests: model.requests, ended };
  }

  async naisys(args, script?, options?) {
    return (await this.start(args, script, options)).ended;
  }

  /** `naisys run`, which must exit with `code`. In the result, `seen[i]` is what the model saw after reply i. */
  async run(script, { config = {}, env = {}, args = [], code = 0 } = {}) {
    const result = await this.naisys(["run", this.agent(config), ...args], script, { env });
    expect(result.code, result.stderr.slice(-1000)).toBe(code);
    return result;
  }

  /** Runs a command line in a terminal of a private tmux server, with `naisys` on its PATH. */
  async terminal(commandLine, script?, extraEnv = {}) {
    const sockets = mkdtempSync(join(this.folder, "t"));
    symlinkSync(BIN, join(sockets, "naisys"));
    const PATH = `${sockets}:${process.env.PATH}`;
    const { model, env } = await this.world(script, { PATH, TMUX_TMPDIR: sockets, ...extraEnv });
    const tmux = (...args) => spawnSync("tmux", args, { cwd: this.folder, env, encoding: "utf8" }).stdout;
    onTestFinished(() => void tmux("kill-server"));
    tmux("new-session", "-d", "-s", "user", "-x", "200", "-y", "60", commandLine);
    const screen = () => tmux("capture-pane", "-p", "-J", "-t", "user:");
    return {
      tmux,
      screen,
      requests: model.requests,
      shows: (pattern) =>
        until(
          () => pattern.test(screen()),
          () => `${pattern} on the screen:\n${screen().trim()}`,
        ),
      type: (line) => tmux("send-keys", "-t", "user:", "-l", `${line}\r`),
      press: (...keys) => tmux("send-keys", "-t", "user:", ...keys),
    };
  }
}
