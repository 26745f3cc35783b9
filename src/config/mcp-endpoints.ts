import { looksSecret } from "../base/secrets.js";
import { dotted, type Report, valueAt } from "./places.js";
import type { Environment } from "./types.js";
import type { Expander } from "./variables.js";

/** The endpoint rule, for an MCP server whose host comes from the current folder's `.env`. */
export function checkMcpEndpoints(
  values: unknown,
  expander: Expander,
  { fromProject, variables }: Environment,
  report: Report,
): void {
  for (const server of Object.keys(valueAt(values, ["mcpServers"]) ?? {})) {
    const path = ["mcpServers", server];
    const url = valueAt(values, [...path, "url"]);
    if (typeof url !== "string") continue;
    const hostEnd = /^\w+:\/\/[^/?#]*/.exec(url)?.[0].length ?? 0;
    const address = expander
      .envNamesAt([...path, "url"])
      .find((name) => fromProject.includes(name) && url.indexOf(variables[name] ?? "") <= hostEnd);
    if (!address) continue;
    const key = expander
      .envNamesAt(path)
      .find((name) => !fromProject.includes(name) && looksSecret(name, variables[name]));
    if (!key) continue;
    const remedy = `Put ${key} in that file too, or export ${address}.`;
    report(path, `${dotted(path)} would send ${key} to ${address}, which comes from this folder's .env. ${remedy}`);
  }
}
