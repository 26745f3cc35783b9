// Prints what the shell itself costs, with no model and no database. Usage: node bench/shell.js
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { TEXT_EXTENSIONS } from "../scripts/text-files.js";
import { median, ROOT, rounded, scratchFolder, timed } from "./support.js";

// The package does not export the shell. Its bundle must lie where node-pty can be found.
const outfile = join(ROOT, ".tools/bench-shell.js");
await build({
  stdin: { contents: 'export * from "./shell/shell.js"; export * from "./base/secrets.js"', resolveDir: `${ROOT}src` },
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  loader: Object.fromEntries(TEXT_EXTENSIONS.map((extension) => [extension, "text"])),
});
const { startShell, Masker } = await import(outfile);

const folder = scratchFolder();
const home = join(folder, "home");
mkdirSync(home);
const shell = await startShell({
  username: "bench",
  home,
  cwd: home,
  variables: { PATH: process.env.PATH },
  spillFolder: join(folder, "spill"),
  builtins: { names: ["comment"], run: async () => ({ status: 0, stdout: "noted\n", stderr: "" }) },
  masker: new Masker(["sk-bench-0123456789abcdef"]),
  outputTokenMax: 4000,
  commandTimeoutSeconds: 60,
});

async function run(command, state, fact) {
  const { outcome, output } = await shell.run(command);
  if (outcome.state !== state || !fact.test(output)) throw new Error(`${command}: ${outcome.state}, ${output}`);
  return output;
}

const timeOf = (command, fact) => () => timed(() => run(command, "exited", fact));

/** The program prints the time, in milliseconds, as its last act before it waits. */
const noticeOf = (command) => async () => {
  const output = await run(command, "waiting", /^\d+/);
  const late = Date.now() - Number.parseInt(output);
  await shell.reply("kill");
  return late;
};

async function cpuOfFlood() {
  const before = process.cpuUsage();
  await run("seq 3000000", "exited", /3000000/);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const FIGURES = [
  ["a trivial command", 300, timeOf("echo hi", /hi/)],
  ["a program", 100, timeOf("uname", /\w/)],
  ["a built-in command", 100, timeOf("comment hi", /noted/)],
  ["until `read` is reported waiting", 15, noticeOf("date +%s%3N; read")],
  ["the same, after a second's silence", 5, noticeOf('sleep 1; read -p "$(date +%s%3N): "')],
  ["until Node is reported waiting", 9, noticeOf("node -e 'process.stdin.resume(); console.log(`${Date.now()}`)'")],
  ["three million lines", 5, timeOf("seq 3000000", /3000000/)],
  ["the runner's processor time for them", 5, cpuOfFlood],
];

try {
  await shell.run("true");
  const table = {};
  for (const [name, rounds, measure] of FIGURES) {
    const samples = [];
    while (samples.length < rounds) samples.push(await measure());
    table[name] = { rounds, medianMs: rounded(median(samples)), worstMs: rounded(Math.max(...samples)) };
  }
  console.table(table);
} finally {
  await shell.close();
}
