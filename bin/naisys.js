#!/usr/bin/env node
import module from "node:module";
import { fileURLToPath } from "node:url";
import "./requirements.js";

// From Node 22 on. It is kept beside the code, where nobody can write who could not change the code itself.
module.enableCompileCache?.(fileURLToPath(new URL("../dist/.cache", import.meta.url)));

// A static import would be parsed before the requirements are checked.
import("../dist/cli.js").catch((error) => {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  console.error(`naisys: This copy is not built. Run \`npm install\` in its folder.\n${error.message}`);
  process.exitCode = 1;
});
