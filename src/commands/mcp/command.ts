import type { BuiltinFactory } from "../../agent/builtin.js";
import { oneLine } from "../../base/text.js";
import HELP from "./help.txt";
import type { Toolbox } from "./toolbox.js";

const NAMES_WIDTH = 30;

export const mcp: BuiltinFactory = (agent) => {
  const servers = Object.keys(agent.settings.mcpServers);
  let toolbox: Promise<Toolbox> | undefined;
  return {
    name: "mcp",
    summary: `mcp list | call <tool> '<json>': tools of ${oneLine(servers.join(", "), NAMES_WIDTH)}`,
    help: HELP,
    disabled: servers.length > 0 ? undefined : "Not enabled. Add mcpServers to the agent file.",
    async run(call) {
      toolbox ??= import("./toolbox.js").then(({ Toolbox }) => new Toolbox(agent));
      return (await toolbox).run(call);
    },
    async close() {
      await (await toolbox)?.close();
    },
  };
};
