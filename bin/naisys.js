#!/usr/bin/env node
import "./requirements.js";

// A static import would be parsed before the requirements are checked.
import("../dist/cli.js").catch((error) => {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  console.error(`naisys: This copy is not built. Run \`npm install\` in its folder.\n${error.message}`);
  process.exitCode = 1;
});
