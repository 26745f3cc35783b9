import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { codeOf, messageOf, UsageError } from "../base/errors.js";

const LARGEST_FILE_BYTES = 2 ** 20;
const READ_FAULTS: Record<string, string> = {
  ENOENT: "it does not exist. Check the path, or write an agent file with `naisys init`",
  EACCES: "permission is denied. Make it readable to this user",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8",
};

/** An absolute path. A leading `~` is the user's home. */
export function resolvePath(path: string, base: string, userHome: string): string {
  return resolve(base, /^~(\/|$)/.test(path) ? userHome + path.slice(1) : path);
}

export function isWithin(folder: string, path: string): boolean {
  return `${resolve(path)}/`.startsWith(resolve(folder).replace(/\/?$/, "/"));
}

/** Absent for a path that cannot be reached, for whatever reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;

/** An agent's home, spelt as the one that is there if only its letter case differs. */
export function homeFolder(username: string, { dataFolder }: { dataFolder: string }): string {
  const homes = join(dataFolder, "home");
  const others = statOf(join(homes, username)) || !isFolder(homes) ? [] : readdirSync(homes);
  return join(homes, others.find((other) => other.toLowerCase() === username.toLowerCase()) ?? username);
}

/** The text of an agent file or a `.env`. */
export function readConfigFile(file: string): string {
  const refusal = (fault: string): UsageError => new UsageError(`Cannot read ${file}: ${fault}.`);
  const stats = statOf(file);
  const meant = !stats && [`${file}.yaml`, `${file}.yml`].find((name) => statOf(name));
  if (meant) throw refusal(`it does not exist. Write the name in full: ${basename(meant)}`);
  if (stats && !stats.isFile() && !stats.isFIFO()) throw refusal("it is a folder or a device. Name a file");
  if (stats && stats.size > LARGEST_FILE_BYTES) throw refusal("it is over 1 MB. Move long texts to files of their own");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw refusal(READ_FAULTS[codeOf(error) ?? ""] ?? messageOf(error));
  }
}
