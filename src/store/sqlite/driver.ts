import { createRequire } from "node:module";
import type Sqlite from "better-sqlite3";
import { messageOf, NaisysError, codeOf } from "../../base/errors.js";

export type Connection = Sqlite.Database;
export type Driver = new (file: string, options?: Sqlite.Options) => Connection;

const FOR_NODE_20 = "better-sqlite3-node20";

/** Version 13 crashes on Node 20, and version 12 on the newest Node, so both are optional dependencies. */
export function loadDriver(): Driver {
  const name = Number.parseInt(process.versions.node, 10) < 22 ? FOR_NODE_20 : "better-sqlite3";
  try {
    const load = createRequire(import.meta.url);
    const Database = load(name) as typeof Sqlite;
    // Version 12's own search for its native part takes as long as all the rest of opening a store.
    const nativeBinding = name === FOR_NODE_20 ? load.resolve(`${name}/build/Release/better_sqlite3.node`) : undefined;
    class Located extends Database {
      constructor(file: string, options?: Sqlite.Options) {
        super(file, { ...options, nativeBinding });
      }
    }
    // The native part loads only with the first connection.
    new Located(":memory:").close();
    return Located;
  } catch (error) {
    throw new NaisysError(
      `SQLite (the package ${name}) did not load on Node ${process.versions.node}: ${messageOf(error).split("\n")[0]}\n` +
        "Install naisys again with this Node. On Node 20 that may need python3, make and a C++ compiler.",
    );
  }
}

/** Another connection holds a lock. */
export const isBusy = (error: unknown): boolean => /^SQLITE_(BUSY|PROTOCOL)/.test(codeOf(error) ?? "");

/** Turns a failure of the file or its disk into advice. Any other error is returned as it is. */
export function explain(error: unknown, file: string): unknown {
  const code = codeOf(error) ?? "";
  const advise = (remedy: string): NaisysError =>
    new NaisysError(`Cannot use the database ${file}: ${messageOf(error)}. ${remedy}`, { cause: error });
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return advise("It is damaged: restore it from a backup, or move its folder away to start afresh.");
  }
  if (/^(SQLITE_(FULL|IOERR)|ENOSPC|EDQUOT)/.test(code)) return advise("Check that its disk works and has free space.");
  if (/^(SQLITE_(CANTOPEN|READONLY|PERM)|EACCES|EPERM|EROFS|ENOTDIR|EEXIST|ENOENT)/.test(code)) {
    return advise("Set NAISYS_FOLDER to a folder that you can write to.");
  }
  return error;
}
