import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { codeOf, messageOf, UsageError } from "../../base/errors.js";
import { fill, shellQuote } from "../../base/text.js";
import { AGENT_FILE_ENDING, defineAgent } from "../../config/agent-file.js";
import { createSandbox } from "../../shell/sandbox.js";
import { cliEnvironment } from "../environment.js";
import { print } from "../stdio.js";
import template from "./agent-template.txt";

/** The bundle's files all lie directly in dist/. */
const inPackage = (path: string): URL => new URL(`../${path}`, import.meta.url);

export async function init(name: string): Promise<void> {
  const environment = cliEnvironment();
  const file = AGENT_FILE_ENDING.test(name) ? name : `${name}.yaml`;
  const wanted = { username: basename(file).replace(AGENT_FILE_ENDING, ""), agentPrompt: "-", spendLimitDollars: 1 };
  const { username } = defineAgent(wanted, environment).settings;
  const policy = { network: true, writable: [], readOnly: [], hidden: [] };
  const sandbox = await createSandbox(policy, environment.inheritable).catch(() => undefined);
  const text = fill(template, {
    schema: inPackage("dist/agent.schema.json").href,
    manual: fileURLToPath(inPackage("docs/configuration.md")),
    username: stringify(username).trim(),
    sandbox: String(sandbox !== undefined),
    sandboxNote: sandbox ? "" : "\n# Off, since bubblewrap did not work when this file was written.",
  });
  if (!writeNew(file, text)) throw new UsageError(`${file} already exists, and is left as it is. Choose another name.`);
  const wroteVariables = writeNew(".env", readFileSync(inPackage(".env.example"), "utf8"));

  const word = /^\w[\w./-]*$/.test(file) ? file : shellQuote(file);
  const lines = [
    `Wrote ${file}, with the sandbox ${sandbox ? "on" : "off: it needs Linux and a working bubblewrap"}.`,
    wroteVariables ? "Wrote .env for your API key. Keep it out of version control." : "Kept the .env that is here.",
    "",
    `  naisys check ${word}`,
    `  naisys run ${word} --task "Say what this machine runs"`,
    `  naisys ${word}`,
  ];
  print(lines.join("\n"));
}

/** False when something has that name already, even a broken link. */
function writeNew(file: string, text: string): boolean {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, text, { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST" && (error as NodeJS.ErrnoException).syscall === "open") return false;
    throw new UsageError(`Cannot write ${file} (${messageOf(error)}). Choose a folder that you can write to.`);
  }
}
