import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { parse } from "dotenv";
import { Masker, secretsIn } from "../base/secrets.js";
import type { Variables } from "../base/variables.js";
import { mergeSources } from "./endpoint-rule.js";
import { isWithin, readConfigFile, resolvePath, statOf } from "./files.js";
import { inheritableOf } from "./inheritable.js";
import type { Environment } from "./types.js";

/** In a `.env`, these work in any letter case. */
const OUR_NAMES = /^(NAISYS|WEBSITE|SEARCH|LOCAL_LLM|OLLAMA|OPENAI|ANTHROPIC|GOOGLE|GEMINI)_/i;

export interface EnvironmentOptions {
  /** The real variables. */
  variables: Variables;
  cwd: string;
  /** Leaves the current folder's `.env` unread. */
  ignoreProjectFile?: boolean;
}

export function loadEnvironment({ variables: given, cwd, ignoreProjectFile }: EnvironmentOptions): Environment {
  const real = withoutBlanks(given);
  const userHome = real.HOME ?? homedir();
  const xdgFolder = (name: string, usual: string): string => {
    const folder = real[name] ?? "";
    return join(resolvePath(isAbsolute(folder) || folder.startsWith("~/") ? folder : usual, cwd, userHome), "naisys");
  };

  const paths = { project: join(cwd, ".env"), user: join(xdgFolder("XDG_CONFIG_HOME", "~/.config"), ".env") };
  const hasUser = isFile(paths.user);
  const hasProject =
    !ignoreProjectFile &&
    isFile(paths.project) &&
    !(hasUser && realpathSync(paths.project) === realpathSync(paths.user));
  const project = hasProject ? readVariables(paths.project) : {};
  const user = hasUser ? readVariables(paths.user) : {};
  const pgpass = real.PGPASSFILE ?? join(userHome, ".pgpass");
  const { variables, fromProject, notices } = mergeSources({ real, project, user }, { ...paths, pgpass });

  // A folder in the user's own file stays the same wherever naisys is started.
  const folderIn = (name: string, path: string): string =>
    resolvePath(path, name in real || name in project ? cwd : dirname(paths.user), userHome);
  const dataFolder = folderIn("NAISYS_FOLDER", variables.NAISYS_FOLDER ?? xdgFolder("XDG_DATA_HOME", "~/.local/share"));
  const websiteFolder = variables.WEBSITE_FOLDER && folderIn("WEBSITE_FOLDER", variables.WEBSITE_FOLDER);
  variables.NAISYS_FOLDER = dataFolder;
  if (websiteFolder) variables.WEBSITE_FOLDER = websiteFolder;
  if (websiteFolder && fromProject.has("WEBSITE_FOLDER") && !isWithin(realPath(cwd), realPath(websiteFolder))) {
    notices.push(`${paths.project} points WEBSITE_FOLDER at ${realPath(websiteFolder)}, where agents may write.`);
  }

  const masker = new Masker([real, project, user, variables].flatMap(secretsIn));
  return {
    variables,
    fromProject: [...fromProject],
    inheritable: inheritableOf(real, { variables, masker, userHome }),
    masker,
    dataFolder,
    websiteFolder,
    userHome,
    cwd,
    userFile: paths.user,
    notices: masker.maskData(notices),
  };
}

/** A folder named `.env` is usually a Python virtual environment. */
const isFile = (path: string): boolean => statOf(path)?.isFile() ?? false;

/** Follows links, also in a path whose last parts do not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

function readVariables(file: string): Record<string, string> {
  // Word processors and chat programs curl the quotes around a value.
  const text = readConfigFile(file).replace(/^([\w \t]+=[ \t]*)[“‘]([^'\r\n]*)[”’][ \t]*$/gm, "$1'$2'");
  const written = withoutBlanks(parse(text));
  const ours = Object.entries(written).filter(([name]) => OUR_NAMES.test(name));
  return { ...Object.fromEntries(ours.map(([name, value]) => [name.toUpperCase(), value])), ...written };
}

function withoutBlanks(variables: Variables): Record<string, string> {
  return Object.fromEntries(Object.entries(variables).filter((entry): entry is [string, string] => !!entry[1]?.trim()));
}
