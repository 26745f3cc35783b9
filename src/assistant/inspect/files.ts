import { constants, type Stats } from "node:fs";
import { access, open, readFile, readlink, stat } from "node:fs/promises";
import { codeOf } from "../../base/errors.js";
import { resolvePath } from "../../config/files.js";

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
  return power ? `${(bytes / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB` : `${bytes} bytes`;
}

/** Empty where this system has no such file. */
export const readSystemFile = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");

export const permits = (path: string, mode: number): Promise<boolean> =>
  access(path, mode).then(
    () => true,
    () => false,
  );

export function absolutePath(path: string, { cwd, home }: { cwd: string; home: string }): string {
  return resolvePath(path, cwd, home);
}

/** Only for regular files. Not blocking guards against one that has just become a pipe. */
export async function readPart(path: string, position: number, length: number): Promise<Buffer> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

function kindOf(stats: Stats): string {
  if (stats.isFile()) return `file of ${formatBytes(stats.size)}`;
  if (stats.isDirectory()) return "folder";
  if (stats.isFIFO()) return "named pipe";
  return stats.isSocket() ? "socket" : "device";
}

async function accountName(list: string, id: number): Promise<string> {
  return new RegExp(`^([^:\\n]+):[^:\\n]*:${id}:`, "m").exec(await readSystemFile(list))?.[1] ?? `${id}`;
}

/** What `ls -l` would tell, and what this user may do with it. Throws if there is nothing at `path`. */
export async function describePath(path: string): Promise<{ stats: Stats; lines: string[] }> {
  const target = await readlink(path).catch(() => undefined);
  const stats = await stat(path).catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
    throw new Error(target ? `${path} is a broken link: ${target} does not exist.` : `${path} does not exist.`);
  });
  const rights = { read: constants.R_OK, write: constants.W_OK, execute: constants.X_OK };
  const may = Object.entries(rights).map(
    async ([name, mode]) => `${name} ${(await permits(path, mode)) ? "yes" : "NO"}`,
  );
  const owner = `${await accountName("/etc/passwd", stats.uid)}:${await accountName("/etc/group", stats.gid)}`;
  const lines = [
    `${path}: ${target ? `link to ${target}, a ` : ""}${kindOf(stats)}, modified ${stats.mtime.toISOString()}`,
    `Mode ${(stats.mode & 0o7777).toString(8).padStart(3, "0")}, owner ${owner}`,
    `Permission for ${await accountName("/etc/passwd", process.getuid?.() ?? 0)}: ${(await Promise.all(may)).join(", ")}`,
  ];
  return { stats, lines };
}
