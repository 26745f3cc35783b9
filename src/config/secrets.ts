import { secretsIn } from "../base/secrets.js";
import type { AgentSettings, McpServer } from "./types.js";

type Named = [name: string, value: string];

/** The secret-looking values in `shellEnv` and `mcpServers`, which the environment's masker may not know. */
export function secretsOf(settings: AgentSettings): string[] {
  const named = [...Object.entries(settings.shellEnv), ...Object.values(settings.mcpServers).flatMap(namedValues)];
  const secrets = named
    .flatMap((entry) => [entry, ...parametersIn(entry[1])])
    .flatMap(([name, value]) => {
      const asVariable = name.replaceAll("-", "_").replace(/authorization/i, "auth");
      return secretsIn({ [asVariable]: value });
    });
  return [...new Set(secrets)];
}

function namedValues(server: McpServer): Named[] {
  if ("url" in server) return [["url", server.url], ...Object.entries(server.headers)];
  // `--token VALUE`, `--token=VALUE` and `Authorization: VALUE`.
  const options = server.args.map((word, i): Named => {
    const [, name, value = ""] = /^([\w-]+)(?:=|:(?!\/\/) *)(.*)/s.exec(word) ?? [];
    const before = server.args[i - 1] ?? "";
    return name ? [name, value] : [/^-[\w-]+$/.test(before) ? before : "", word];
  });
  return [...Object.entries(server.env), ...options];
}

function parametersIn(url: string): Named[] {
  return Array.from(url.matchAll(/[?&]([\w-]+)=([^&#]*)/g), ([, name = "", value = ""]) => [name, value]);
}
