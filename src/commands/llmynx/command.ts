import type { BuiltinFactory } from "../../agent/builtin.js";
import type { Browser } from "./browser.js";
import HELP from "./help.txt";

export const llmynx: BuiltinFactory = (agent) => {
  let browser: Promise<Browser> | undefined;
  return {
    name: "llmynx",
    summary:
      agent.sandbox?.network === false
        ? "llmynx open <file> | follow <n>: read HTML files"
        : "llmynx open <url> | follow <n> | search <words>: web browser",
    help: HELP,
    async run(call) {
      browser ??= import("./browser.js").then(({ Browser }) => new Browser(agent));
      return (await browser).run(call);
    },
  };
};
