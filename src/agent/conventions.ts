import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { parseDocument } from "yaml";
import { oneLine, printable } from "../base/text.js";
import { estimateTokens, takeTokens } from "../base/tokens.js";
import type { Sandbox } from "../shell/types.js";
import READ_FILES from "./conventions.sh";

const RULES_FILE = "AGENTS.md";
const SKILLS_FOLDER = ".agents/skills";
/** Rules and skills may each take this share of a session, up to `PART_TOKENS_MAX`. */
const PART_SHARE = 1 / 8;
const PART_TOKENS_MAX = 8000;
/** Always more than `PART_TOKENS_MAX` tokens, so a file that is cut here is also reported as cut. */
const FILE_BYTES_MAX = 81_000;
const NAME_WIDTH = 64;
const DESCRIPTION_WIDTH = 1024;

export interface ConventionOptions {
  /** The agent's `tokenMax`. */
  tokenMax: number;
  sandbox?: Sandbox;
}

/** What the working folder's `AGENTS.md` and skills add to the system prompt; "" when it has neither. */
export async function readConventions(workingFolder: string, options: ConventionOptions): Promise<string> {
  const rulesPath = join(workingFolder, RULES_FILE);
  const skillsPath = join(workingFolder, SKILLS_FOLDER);
  if (!existsSync(rulesPath) && !existsSync(skillsPath)) return "";
  const files = await readFiles(workingFolder, options.sandbox);
  const budget = Math.min(options.tokenMax * PART_SHARE, PART_TOKENS_MAX);
  const skills = [...files].filter(([path]) => path !== rulesPath);
  const lines = skills.map(([path, text]) => describeSkill(path, text));
  return [showRules(rulesPath, files.get(rulesPath) ?? "", budget), listSkills(skillsPath, lines, budget)]
    .filter(Boolean)
    .join("\n\n");
}

/** Texts by absolute path. A shell reads them, so that in a sandbox a symlink leads nowhere that the agent's could not. */
async function readFiles(cwd: string, sandbox?: Sandbox): Promise<Map<string, string>> {
  const plain = { program: "/bin/sh", args: ["-c", READ_FILES, "sh", `${FILE_BYTES_MAX}`] };
  const { program, args } = sandbox?.wrap(plain.program, plain.args, cwd) ?? plain;
  // No variables, since a symlink can lead to /proc/self/environ.
  const { stdout } = await promisify(execFile)(program, args, { cwd, env: {}, maxBuffer: Infinity });
  const files = [...stdout.matchAll(/([^\0]*)\0([^\0]*)\0/g)];
  return new Map(files.map(([, name = "", text = ""]) => [join(cwd, name), printable(text).trim()]));
}

function showRules(path: string, text: string, budget: number): string {
  if (!text) return "";
  const start = takeTokens(text, budget);
  if (start === text) return `Follow ${path}:\n${text}`;
  const shown = start.includes("\n") ? start.slice(0, start.lastIndexOf("\n")) : start;
  return `Follow ${path}:\n${shown}\n[Cut here. Read the rest in that file.]`;
}

function describeSkill(path: string, text: string): string {
  const frontMatter = /^---[ \t]*\n([^]*?)\n---/.exec(text)?.[1] ?? "";
  const document = parseDocument(frontMatter, { schema: "failsafe" });
  const field = (key: string): string | undefined => {
    // Many skills have a colon in an unquoted description, which is not YAML.
    const value = document.errors.length ? new RegExp(`^${key}:(.*)`, "m").exec(frontMatter)?.[1] : document.get(key);
    return typeof value === "string" ? printable(value) : undefined;
  };
  const name = oneLine(field("name") || printable(basename(dirname(path))), NAME_WIDTH);
  const description = oneLine(field("description") ?? "", DESCRIPTION_WIDTH);
  return `- ${name}${description && `: ${description}`} (${printable(path)})`;
}

function listSkills(folder: string, lines: string[], budget: number): string {
  if (lines.length === 0) return "";
  let tokens = 0;
  const shown = lines.filter((line) => (tokens += estimateTokens(line)) <= budget);
  const rest = shown.length < lines.length ? [`[${lines.length - shown.length} more in ${folder}]`] : [];
  return ["Skills (when one fits the task, read its file first):", ...shown, ...rest].join("\n");
}
