// What the assistant's hooks add to a prompt and to the start of each shell, and how soon `naisys ask` calls its model.
// Exits 1 if a target is missed. Usage, after a build: node bench/hooks.js
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { spawn } from "node-pty";
import { endpointsAt } from "../test/support/loopback.js";
import { startModel } from "../test/support/model-server.js";
import { BIN, median, rounded, scratchFolder } from "./support.js";

const STARTS = 40;
const PROMPTS = 1000;
const ASKS = 15;
const TARGETS_MS = { "added to a prompt": 1, "added to the start": 5 };
/** Each prompt shows the last status, which tells a new prompt from a redrawn one. */
const RC_FILES = {
  bash: [".bashrc", "PS1='<$?>'"],
  zsh: [".zshrc", "PS1='<%?>'"],
  fish: [
    ".config/fish/config.fish",
    "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; printf '<%s>' $status; end",
  ],
};

const root = scratchFolder();
const ms = (value) => rounded(value, 2);

function makeHome(shell, hooked) {
  const env = { PATH: process.env.PATH, HOME: mkdtempSync(join(root, "home-")), LANG: "C.UTF-8" };
  const [name, text] = RC_FILES[shell];
  // The second keeps fish from building completions in the background.
  for (const folder of [dirname(name), ".local/share/fish/generated_completions"])
    mkdirSync(join(env.HOME, folder), { recursive: true });
  writeFileSync(join(env.HOME, name), `${text}\n`);
  if (hooked) execFileSync(BIN, ["shell-init", shell, "--install"], { env });
  return env;
}

async function openShell(shell, env) {
  let heard = () => {};
  const began = performance.now();
  const terminal = spawn(shell, [], { name: "xterm-256color", cwd: env.HOME, env });
  terminal.onData((text) => heard(text));
  const prompt = (status) =>
    new Promise((resolve) => {
      let shown = "";
      heard = (text) => (shown += text).includes(`<${status}>`) && resolve();
    });
  await prompt(0);
  return {
    startMs: performance.now() - began,
    async time(command, status) {
      const typed = performance.now();
      terminal.write(`${command}\r`);
      await prompt(status);
      return performance.now() - typed;
    },
    close: () => new Promise((resolve) => (terminal.onExit(resolve), terminal.kill("SIGKILL"))),
  };
}

/** Takes turns between a plain shell and a hooked one, so that both meet the same load. */
async function measureShell(shell) {
  const sides = [false, true].map((hooked) => ({ env: makeHome(shell, hooked), starts: [], prompts: [] }));
  for (let count = 0; count < STARTS; count++) {
    for (const side of sides) {
      await side.open?.close();
      side.open = await openShell(shell, side.env);
      side.starts.push(side.open.startMs);
    }
  }
  for (let count = 0; count < PROMPTS; count++) {
    for (const { open, prompts } of sides)
      prompts.push(await (count % 2 ? open.time("true", 0) : open.time("false", 1)));
  }
  for (const { open } of sides) await open.close();
  const [plain, hooked] = sides.map(({ starts, prompts }) => ({ start: median(starts), prompt: median(prompts) }));
  return {
    "plain prompt": ms(plain.prompt),
    "added to a prompt": ms(hooked.prompt - plain.prompt),
    "plain start": ms(plain.start),
    "added to the start": ms(hooked.start - plain.start),
  };
}

async function measureAsking() {
  const model = await startModel(() => ({ text: "Because." }));
  const { url, requests } = model;
  const env = { ...makeHome("bash", false), ...endpointsAt(url), LOCAL_LLM_NAME: "none" };
  const log = Array.from(
    { length: 200_000 },
    (_, line) => `compiling module_${line} with flags=-O2 at step ${line}\n`,
  ).join("");
  const cases = { Quick: {}, "Quick, 10 MB piped": { input: log }, Deep: { flags: ["--deep"] } };
  const results = {};
  for (const [name, { flags = [], input = "" }] of Object.entries(cases)) {
    const times = [];
    for (let count = 0; count < ASKS; count++) {
      const began = performance.now();
      const run = promisify(execFile)(BIN, ["ask", ...flags, "why"], { env, cwd: env.HOME });
      run.child.stdin.end(input);
      await run;
      times.push(requests.at(-1).receivedAt - began);
    }
    results[name] = { "to the first request": ms(median(times)) };
  }
  model.close();
  return results;
}

const shells = {};
for (const shell of Object.keys(RC_FILES)) {
  if (spawnSync(shell, ["--version"]).status === 0) shells[shell] = await measureShell(shell);
  else console.log(`Skipped ${shell}: it is not installed.`);
}
console.log("Medians, in milliseconds:");
console.table(shells);
for (const [shell, figures] of Object.entries(shells)) {
  for (const [name, most] of Object.entries(TARGETS_MS)) {
    if (figures[name] <= most) continue;
    console.log(`Missed: ${shell} has more than ${most} ms ${name}.`);
    process.exitCode = 1;
  }
}
console.table(await measureAsking());
