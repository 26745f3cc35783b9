import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { ExtraReach, SandboxPolicy } from "./types.js";

/** Where services keep their sockets. Each is replaced by an empty folder. */
const SCRATCH_FOLDERS = ["/tmp", "/var/tmp", "/run"];
const RESOLVER_FILES = ["/etc/resolv.conf", "/etc/hosts"];

/** In rising order of who wins at the same path. */
const KINDS = ["scratch", "tool", "hidden", "writable", "readOnly"] as const;
type Kind = (typeof KINDS)[number];

interface Mount {
  kind: Kind;
  path: string;
  isFolder: boolean;
}

const contains = (folder: string, path: string): boolean => `${path}/`.startsWith(folder === "/" ? "/" : `${folder}/`);

/** Those of the paths that exist, with links resolved. */
function existing(kind: Kind, paths: string[]): Mount[] {
  return [...new Set(paths)].flatMap((path) => {
    try {
      return { kind, path: realpathSync.native(path), isFolder: statSync(path).isDirectory() };
    } catch {
      return [];
    }
  });
}

function listeningSockets(): string[] {
  return readFileSync("/proc/net/unix", "utf8").match(/(?<= )\/.*$/gm) ?? [];
}

export function mountArguments(policy: SandboxPolicy, searchPath: string, extra?: ExtraReach): string[] {
  const tools = searchPath.split(":").filter((folder) => folder.startsWith("/"));
  const mounts = [
    ...existing("scratch", SCRATCH_FOLDERS),
    ...existing("hidden", [...policy.hidden, ...listeningSockets()]),
    ...existing("tool", [
      ...RESOLVER_FILES,
      ...tools.map((folder) => (basename(folder) === "bin" ? dirname(folder) : folder)),
    ]),
    ...existing("writable", [...policy.writable, ...(extra?.writable ?? [])]),
    ...existing("readOnly", [...policy.readOnly, ...(extra?.readOnly ?? [])]),
  ].sort((a, b) => a.path.length - b.path.length || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  const args = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
  for (const { kind, path, isFolder } of mounts) {
    if (
      kind === "tool" &&
      (path === "/" || mounts.some((other) => other.kind !== "tool" && contains(path, other.path)))
    )
      continue;
    if (kind === "writable") args.push("--bind", path, path);
    else if (kind === "readOnly" || kind === "tool") args.push("--ro-bind", path, path);
    else args.push(...(isFolder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path]));
  }
  return args;
}
