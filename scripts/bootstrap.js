// Behind `prepare`, `prestart` and `pretest`: installs what is missing and builds what is stale.
// It prints only to stderr, since stdout belongs to `npm pack` and `npm start`.
import "../bin/requirements.js";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { undoLinkToClone } from "./global-git-install.js";

const STAMP = "dist/.sources";
const isOldNode = Number.parseInt(process.versions.node) < 22;
const SQLITE = isOldNode ? "better-sqlite3-node20" : "better-sqlite3";
/** npm builds a git dependency in a temporary clone, which only has to produce dist/. */
const isTemporaryClone =
  Boolean(process.env._PACOTE_NO_PREPARE_) || /[\\/]tmp[\\/]git-clone\w+[\\/]/.test(import.meta.url);

const readText = (file) => (existsSync(file) ? readFileSync(file, "utf8") : undefined);
const readJson = (file) => JSON.parse(readText(file) ?? "{}");

function run(doing, command, args, remedy) {
  console.error(`naisys: ${doing}…`);
  const env = { ...process.env, NAISYS_BOOTSTRAPPING: "1" };
  if (spawnSync(command, args, { env, stdio: ["ignore", 2, 2] }).status === 0) return;
  console.error(`naisys: ${doing} failed. ${remedy}`);
  process.exit(1);
}

/** A nested npm inherits the outer one's options, such as `--global` and `--dry-run`. */
const npm = (...args) => [...args, "--global=false", "--dry-run=false", "--prefix", "."];

function install() {
  const { dependencies, devDependencies } = readJson("package.json");
  const locked = readJson("package-lock.json").packages;
  const needed = [...Object.keys({ ...dependencies, ...devDependencies }), ...(isTemporaryClone ? [] : [SQLITE])];
  const isCurrent = (folder) => readJson(`${folder}/package.json`).version === locked[folder].version;
  if (!needed.every((name) => isCurrent(`node_modules/${name}`))) {
    const args = npm("ci", "--include=dev", "--include=optional", "--ignore-scripts");
    run("Installing packages", "npm", args, "Check the network, then try again.");
  }
  // The only package that needs its install script.
  if (isOldNode && !isTemporaryClone && !existsSync(`node_modules/${SQLITE}/build/Release/better_sqlite3.node`)) {
    const remedy = "Install python3, make and g++, or use Node 22 or newer, which needs no compiler.";
    run("Setting up SQLite (a few minutes, if it must be compiled)", "npm", npm("rebuild", SQLITE), remedy);
  }
}

function build() {
  const inFolder = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  const hash = createHash("sha256");
  for (const file of [
    ...inFolder("src"),
    ...inFolder("scripts"),
    "package.json",
    "package-lock.json",
    "tsconfig.json",
  ]) {
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) hash.update(`${file}\0`).update(readFileSync(file));
  }
  const sources = hash.digest("hex");
  if (readText(STAMP) === sources) return;
  run("Building", process.execPath, ["scripts/build.js"], "The errors are above.");
  writeFileSync(STAMP, sources);
}

// The install above runs `prepare` again.
if (!process.env.NAISYS_BOOTSTRAPPING) {
  process.chdir(fileURLToPath(new URL("..", import.meta.url)));
  if (isTemporaryClone && process.env.npm_config_global === "true")
    undoLinkToClone(process.env.npm_config_global_prefix);
  // A linked node_modules belongs to another checkout.
  if (!lstatSync("node_modules", { throwIfNoEntry: false })?.isSymbolicLink()) install();
  build();
}
