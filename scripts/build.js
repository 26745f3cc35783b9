// Bundles src/ into dist/, in chunks that load on first use, with declarations for the two library entries.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { licenceNotices } from "./licences.js";
import { TEXT_EXTENSIONS } from "./text-files.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const manifest = JSON.parse(readFileSync("package.json", "utf8"));

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: {
    "page-worker": "src/commands/llmynx/page-worker.ts",
    cli: "src/cli/main.ts",
    index: "src/index.ts",
    plan: "src/plan.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  minify: true,
  external: ["node-pty", "pg-native", ...Object.keys(manifest.optionalDependencies)],
  // The same parser as ES modules, which load quicker, and which print no debugging when LOG_TOKENS is set.
  alias: { yaml: "./node_modules/yaml/browser/index.js" },
  loader: Object.fromEntries(TEXT_EXTENSIONS.map((extension) => [extension, "text"])),
  define: { NAISYS_VERSION: JSON.stringify(manifest.version) },
  logLevel: "warning",
  metafile: true,
});

// Bundled CommonJS packages call `require` for Node's own modules. A banner on every chunk would slow each start.
const REQUIRE =
  'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);';
for (const file of Object.keys(metafile.outputs)) {
  const code = readFileSync(file, "utf8");
  if (/(?<![.\w])require\b/.test(code)) writeFileSync(file, `${REQUIRE}\n${code}`);
}

const dashboard = await build({
  entryPoints: ["app.ts", "style.css"].map((file) => `src/report/dashboard/browser/${file}`),
  outdir: "dist/dashboard",
  bundle: true,
  format: "esm",
  target: "es2023",
  minify: true,
  logLevel: "warning",
  metafile: true,
});
const outputs = { ...metafile.outputs, ...dashboard.metafile.outputs };
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licenceNotices({ outputs }));

const schemaModule = await build({
  entryPoints: ["src/config/json-schema.ts"],
  bundle: true,
  format: "esm",
  write: false,
});
const { agentJsonSchema } = await import(
  `data:text/javascript,${encodeURIComponent(schemaModule.outputFiles[0].text)}`
);
writeFileSync("dist/agent.schema.json", `${JSON.stringify(agentJsonSchema(), null, 2)}\n`);

if (!process.argv.includes("--no-types")) {
  const flags = ["--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", "dist/types"];
  execFileSync("node_modules/.bin/tsc", flags, { stdio: "inherit" });
}
