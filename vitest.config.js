import { readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { TEXT_EXTENSIONS } from "./scripts/text-files.js";

const textFiles = {
  name: "text-files",
  enforce: "pre",
  load: (id) =>
    TEXT_EXTENSIONS.some((extension) => id.endsWith(extension))
      ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}`
      : undefined,
};

export default defineConfig({
  plugins: [textFiles],
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/seed.ts"],
    reporters: ["default", "./test/support/tally.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
  },
});
