import { secretsIn } from "../base/secrets.js";
import type { AgentSettings, McpServer } from "./types.js";

/** The secret-looking values in `shellEnv` and `mcpServers`, which the environment's masker may not know. */
export function secretsOf(settings: AgentSettings): string[] {
  const named = [...Object.entries(settings.shellEnv), ...Object.values(settings.mcpServers).flatMap(namedValues)];
  return [...new Set(named.flatMap(([name, value]) => secretsIn({ [name.replaceAll("-", "_")]: value })))];
}

function namedValues(server: McpServer): [name: string, value: string][] {
  if ("url" in server) {
    const headers = Object.entries(server.headers).map(([name, value]): [string, string] => [
      name.replace(/authorization/i, "auth"),
      value.replace(/^(Bearer|Basic|Token) +/i, ""),
    ]);
    const parameters = [...server.url.matchAll(/[?&]([^=&#]+)=([^&#]*)/g)];
    return [
      ["url", server.url],
      ...headers,
      ...parameters.map(([, name = "", value = ""]): [string, string] => [name, value]),
    ];
  }
  // Both `--token VALUE` and `--token=VALUE`.
  const options = server.args.map((word, i): [string, string] => {
    const [, name, value = ""] = /^([\w-]+)=(.*)/s.exec(word) ?? [];
    const before = server.args[i - 1] ?? "";
    return name ? [name, value] : [/^-[\w-]+$/.test(before) ? before : "", word];
  });
  return [...Object.entries(server.env), ...options];
}
