import { lstat, opendir } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { formatBytes } from "./files.js";

const NAMES_READ_MAX = 5000;
const WALK_MS = 4000;
const BATCH = 256;
const BIGGEST_SHOWN = 10;

/** Names in order, folders marked with a slash. A huge folder is not read to its end. */
export async function listFolder(folder: string, shownMax: number): Promise<string> {
  const names: string[] = [];
  for await (const entry of await opendir(folder, { bufferSize: BATCH })) {
    if (names.push(entry.isDirectory() ? `${entry.name}/` : entry.name) > NAMES_READ_MAX) break;
  }
  // A home folder's hidden files would crowd out the rest.
  names.sort((a, b) => Number(a.startsWith(".")) - Number(b.startsWith(".")) || (a < b ? -1 : 1));
  const shown = names.slice(0, shownMax).map((name) => (/\s/.test(name) ? JSON.stringify(name) : name));
  const count = names.length > NAMES_READ_MAX ? `over ${NAMES_READ_MAX}` : names.length;
  return `${shown.join(" ") || "(empty)"}${names.length > shownMax ? ` … (${count} entries)` : ""}`;
}

type Sized = [name: string, bytes: number];

const biggestOf = (sizes: Iterable<Sized>): Sized[] => [...sizes].sort((a, b) => b[1] - a[1]).slice(0, BIGGEST_SHOWN);

/** The biggest files and subfolders at any depth. It follows no link and stays on one file system. */
export async function describeBiggest(root: string, device: number): Promise<string[]> {
  const deadline = Date.now() + WALK_MS;
  const queue = [root];
  const subfolders = new Map<string, number>();
  let files: Sized[] = [];
  let [count, total, unreadable] = [0, 0, 0];

  const measure = async (path: string): Promise<void> => {
    const stats = await lstat(path).catch(() => undefined);
    if (stats?.isDirectory() && stats.dev === device) queue.push(path);
    if (!stats?.isFile()) return;
    const name = relative(root, path);
    const top = name.slice(0, name.indexOf(sep) + 1);
    if (top) subfolders.set(top, (subfolders.get(top) ?? 0) + stats.size);
    if (files.push([name, stats.size]) > BATCH) files = biggestOf(files);
    count++;
    total += stats.size;
  };
  const walk = async (): Promise<boolean> => {
    for (const folder of queue) {
      const entries = await opendir(folder, { bufferSize: BATCH }).catch(() => undefined);
      if (!entries) unreadable++;
      const batch: Promise<void>[] = [];
      for await (const { name } of entries ?? []) {
        if (batch.push(measure(join(folder, name))) === BATCH) await Promise.all(batch.splice(0));
        if (Date.now() > deadline) return false;
      }
      await Promise.all(batch);
    }
    return true;
  };

  const finished = await walk();
  const list = (title: string, sizes: Sized[]): string[] =>
    sizes.length ? [title, ...sizes.map(([name, bytes]) => `${formatBytes(bytes)} ${name}`)] : [];
  return [
    `${count} files at all depths, ${formatBytes(total)}${unreadable ? `; ${unreadable} folders could not be read` : ""}`,
    ...(finished ? [] : ["Time ran out, so deeper files are not counted and bigger ones may exist."]),
    ...list("Biggest files:", biggestOf(files)),
    ...list("Biggest subfolders:", biggestOf(subfolders)),
  ];
}
