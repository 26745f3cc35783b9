import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { codeOf, messageOf, UsageError } from "../base/errors.js";

const LARGEST_FILE_BYTES = 2 ** 20;

/** An absolute path. A leading `~` is the user's home. */
export function resolvePath(path: string, base: string, userHome: string): string {
  return resolve(
    base,
    path.replace(/^~(?=\/|$)/, () => userHome),
  );
}

export function isWithin(folder: string, path: string): boolean {
  return `${resolve(path)}/`.startsWith(resolve(folder).replace(/\/?$/, "/"));
}

/** The text of an agent file or a `.env`. */
export function readConfigFile(file: string): string {
  let text: string;
  try {
    const stats = statSync(file);
    if (stats.isDirectory()) throw new Error("it is a folder. Name a file in it");
    if (stats.isCharacterDevice()) throw new Error("it is a device. Name a file");
    if (stats.size > LARGEST_FILE_BYTES)
      throw new Error("it is larger than 1 MB. Move long texts to files of their own");
    text = new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    if (codeOf(error) === "ENOENT") {
      throw new UsageError(`${file} does not exist. Check the path, or write an agent file with \`naisys init\`.`);
    }
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}.`);
  }
  if (text.includes("\0")) throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}
