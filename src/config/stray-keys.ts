import { likelyMeant, sameName } from "../base/spelling.js";
import { isObject } from "../base/text.js";
import { dotted, type Report, valueAt } from "./places.js";
import { AGENT_KEYS } from "./schema.js";

/** Left blank, these are more likely a slip of indentation than a wish for no protection. */
const PROTECTIONS = ["sandbox", "commandProtection"];
/** Ordinary words, which a prompt or a variable may well use. */
const PLAIN_WORDS = ["username", "title", "hosts"];

/** Finds what was probably meant as a setting, and would have no effect as it stands. */
export function findStrayKeys(
  values: Record<string, unknown>,
  usedKeys: Set<string>,
  report: Report,
  warn: Report,
): void {
  const sandbox = Object.entries(isObject(values.sandbox) ? values.sandbox : {});
  const blanks = [
    ...PROTECTIONS.filter((key) => values[key] === null).map((key) => [key]),
    ...sandbox.filter(([key, value]) => value === null && sameName(key, ["network"])).map(([key]) => ["sandbox", key]),
  ];
  for (const path of blanks) report(path, `${dotted(path)} has no value. Give it one, or remove the line.`);

  for (const key of Object.keys(values).filter((name) => !AGENT_KEYS.includes(name))) {
    const text = usedKeys.has(key) ? undefined : doubtAbout(key);
    if (text) warn([key], text);
  }

  const isSetting = (name: string): boolean => AGENT_KEYS.includes(name) && !PLAIN_WORDS.includes(name);
  const swallowed = (key: string, owner: string): string =>
    `${key} is part of ${owner}, so it has no effect. If it is meant as a setting, remove its indentation.`;
  const prompt = typeof values.agentPrompt === "string" ? values.agentPrompt : "";
  for (const [, key = ""] of prompt.matchAll(/^[ \t]*(\w+):/gm)) {
    if (isSetting(key)) warn(["agentPrompt"], swallowed(key, "agentPrompt"));
  }
  for (const key of Object.keys(valueAt(values, ["shellEnv"]) ?? {}).filter(isSetting)) {
    warn(["shellEnv", key], swallowed(key, "shellEnv"));
  }
}

function doubtAbout(key: string): string | undefined {
  if (/^(sandbox\.)?(network|writable)$/i.test(key)) return `${key} has no effect here. Indent it under sandbox.`;
  if (key === "directory") return "directory is always the file's folder. Did you mean workingDirectory?";
  const meant = likelyMeant(key, AGENT_KEYS);
  return meant && `${key} is not a setting, so it is only a custom variable. Did you mean ${meant}?`;
}
