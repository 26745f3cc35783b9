import { realpath, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Variables } from "../../base/variables.js";
import { type Elf, readElf } from "./elf.js";
import { outputOf } from "./programs.js";

const USUAL_FOLDERS = ["/lib", "/usr/lib", "/lib64", "/usr/lib64", "/usr/local/lib"];

interface Search {
  variables: Variables;
  signal: AbortSignal;
}

async function firstFitting(paths: string[], { machine }: Elf): Promise<{ path: string; elf: Elf } | undefined> {
  for (const path of paths) {
    const stats = await stat(path).catch(() => undefined);
    const elf = stats?.isFile() ? await readElf(path, stats.size).catch(() => undefined) : undefined;
    if (elf?.machine === machine) return { path, elf };
  }
  return undefined;
}

/** The libraries that the loader would not find, also those that other libraries need. `ldd` may run the program. */
export async function missingLibraries(program: string, elf: Elf, { variables, signal }: Search): Promise<string[]> {
  const cache = await outputOf("ldconfig", ["-p"], { PATH: "/sbin:/usr/sbin" });
  const cached = Array.from(cache.matchAll(/^\s*(\S+) .* => (.+)$/gm), ([, name, path = ""]) => ({ name, path }));
  const given = variables.LD_LIBRARY_PATH?.split(":") ?? [];
  const usual = [...USUAL_FOLDERS, `/usr/lib/${elf.machine}-linux-gnu`, dirname(elf.loader ?? "/")];
  const queue = [{ path: await realpath(program), elf, inherited: given }];
  const seen = new Set<string>();
  const missing: string[] = [];
  for (const { path, elf: needer, inherited } of queue) {
    const own = needer.folders.map((folder) => folder.replace(/\$ORIGIN|\$\{ORIGIN\}/g, () => dirname(path)));
    const folders = [...own, ...inherited];
    for (const name of needer.libraries) {
      signal.throwIfAborted();
      if (seen.has(name)) continue;
      seen.add(name);
      const inCache = cached.filter((entry) => entry.name === name).map((entry) => entry.path);
      const within = (list: string[]): string[] => list.map((folder) => resolve(folder, name));
      const found = await firstFitting([...within(folders), ...inCache, ...within(usual)], elf);
      if (found) queue.push({ ...found, inherited: folders });
      else missing.push(needer === elf ? name : `${name} (for ${path})`);
    }
  }
  return missing;
}
