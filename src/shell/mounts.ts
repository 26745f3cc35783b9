import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { ExtraReach, SandboxPolicy } from "./types.js";

/** Where services keep their sockets. Each is replaced by an empty folder. */
const SCRATCH_FOLDERS = ["/tmp", "/var/tmp", "/run"];
/** Often links into /run. */
const RESOLVER_FILES = ["/etc/resolv.conf", "/etc/hosts"];
/** What programs need from beside their folder. The rest stays hidden: ~/.cargo, for one, also holds credentials. */
const TOOL_SIBLINGS = "lib lib64 libexec include share versions version plugins installs pyenv.d pyvenv.cfg".split(" ");

/** In rising order of who wins at the same path. */
const KINDS = ["scratch", "tool", "hidden", "writable", "readOnly"] as const;
type Kind = (typeof KINDS)[number];

interface Mount {
  kind: Kind;
  /** With links resolved. */
  path: string;
  given: string;
  isFolder: boolean;
}

const contains = (folder: string, path: string): boolean => folder === "/" || `${path}/`.startsWith(`${folder}/`);
const conceals = (mount: Mount | undefined): boolean => mount?.kind === "scratch" || mount?.kind === "hidden";
const outermostFirst = (a: Mount, b: Mount): number =>
  a.path.length - b.path.length || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind);
const enclosing = (mounts: Mount[], path: string): Mount | undefined =>
  mounts.findLast((mount) => contains(mount.path, path));

function existing(kind: Kind, paths: string[]): Mount[] {
  return [...new Set(paths)].flatMap((given) => {
    try {
      return { kind, path: realpathSync.native(given), given: resolve(given), isFolder: statSync(given).isDirectory() };
    } catch {
      return [];
    }
  });
}

function hostSockets(): string[] {
  const named = readFileSync("/proc/net/unix", "utf8").match(/(?<= )\/(?!dev\/).*$/gm) ?? [];
  return existing("hidden", named).flatMap(({ path }) =>
    statSync(path, { throwIfNoEntry: false })?.isSocket() ? path : [],
  );
}

/** The folders on the PATH that `covers` would hide, those that their links lead to, and what lies beside both. */
function toolPaths(searchPath: string, covers: Mount[]): string[] {
  const absolute = searchPath.split(":").filter((folder) => folder.startsWith("/"));
  const folders = existing("tool", absolute).filter(({ path, given, isFolder }) => {
    return isFolder && (enclosing(covers, path) ?? enclosing(covers, given));
  });
  const links = folders.flatMap(({ path }) =>
    readdirSync(path, { withFileTypes: true }).flatMap((entry) =>
      entry.isSymbolicLink() ? join(path, entry.name) : [],
    ),
  );
  const targets = existing("tool", links).flatMap(({ path }) => (/\/bin\/[^/]+$/.test(path) ? dirname(path) : []));
  const siblings = [...folders.map(({ path }) => path), ...targets].flatMap((folder) => {
    const prefix = dirname(folder);
    if (!/^(s?bin|shims)$/.test(basename(folder)) || covers.some(({ path }) => path === prefix)) return [];
    return TOOL_SIBLINGS.map((name) => join(prefix, name)).filter((path) => !path.endsWith("/.local/share"));
  });
  return [...folders.map(({ given }) => given), ...targets, ...siblings];
}

/** The mounts that never change. Found once, as links in a writable folder could later be made to lead anywhere. */
export function planMounts(policy: SandboxPolicy, searchPath: string): Mount[] {
  const covers = existing("hidden", [...SCRATCH_FOLDERS, ...policy.hidden]).filter(({ path }) => path !== "/");
  const writable = existing("writable", policy.writable);
  const trusted = searchPath.split(":").filter((folder) => !enclosing(writable, folder));
  const tools = existing("tool", [...RESOLVER_FILES, ...toolPaths(trusted.join(":"), covers)]);
  return [...existing("scratch", SCRATCH_FOLDERS), ...tools, ...writable, ...existing("readOnly", policy.readOnly)];
}

/** Bubblewrap's arguments for the planned mounts, and for what must be looked up at each start. */
export function mountArguments(planned: Mount[], hidden: string[], extra?: ExtraReach): string[] {
  const wanted = [
    ...planned,
    ...existing("hidden", [...hidden, ...hostSockets()]).filter(({ path }) => path !== "/"),
    ...existing("writable", extra?.writable ?? []),
    ...existing("readOnly", extra?.readOnly ?? []),
  ].sort(outermostFirst);

  const made: Mount[] = [];
  for (const mount of wanted) {
    const outer = enclosing(made, mount.path);
    if (mount.kind === "tool" && !conceals(outer)) continue;
    if (mount.kind === "hidden" && (outer?.kind === "hidden" || (conceals(outer) && !mount.isFolder))) continue;
    // A mount point cannot be renamed. Otherwise a protected file could be moved away with its folder, and replaced.
    const pins: Mount[] = [];
    for (
      let path = dirname(mount.path);
      outer?.kind === "writable" && path.length > outer.path.length;
      path = dirname(path)
    ) {
      pins.unshift({ ...outer, path });
    }
    made.push(...pins, mount);
  }

  const mounts = made.flatMap(({ kind, path, isFolder }) => {
    if (kind === "writable") return ["--bind", path, path];
    if (kind === "readOnly" || kind === "tool") return ["--ro-bind-try", path, path];
    return isFolder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  });
  // A path that was given through a link in a hidden folder must still lead to its place.
  const links = new Map<string, string>();
  for (const mount of wanted.filter((mount) => !conceals(mount) && mount.given !== mount.path)) {
    const leadsThere = [...links.keys()].some((link) => contains(link, mount.given));
    if (!leadsThere && conceals(enclosing(made, mount.given))) links.set(mount.given, mount.path);
  }
  // So that a write to a hidden folder fails, and does not seem to work.
  const sealed = made.filter(
    (mount) => mount.kind === "hidden" && mount.isFolder && enclosing(made, mount.path) === mount,
  );
  const root = made[0]?.path === "/" && made[0].kind === "writable" ? mounts.splice(0, 3) : ["--ro-bind", "/", "/"];
  return [
    ...root,
    ..."--dev /dev --proc /proc".split(" "),
    ...mounts,
    ...[...links].flatMap(([given, path]) => ["--symlink", path, given]),
    ...sealed.flatMap(({ path }) => ["--remount-ro", path]),
  ];
}
