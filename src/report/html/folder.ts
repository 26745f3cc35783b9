import {
  chmodSync,
  closeSync,
  constants,
  fchmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { codeOf, NaisysError } from "../../base/errors.js";

const APPENDING = constants.O_RDWR | constants.O_APPEND | constants.O_NOFOLLOW | constants.O_NONBLOCK;
/** What opening gives for nothing, a symbolic link, a folder and a socket. */
const NOT_A_FILE = ["ENOENT", "ELOOP", "EISDIR", "ENXIO"];

const draftName = (): string => `.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;

/** Files that a web server may read, in a folder where an agent may have put anything. Each change is atomic. */
export class PublicFolder {
  private readonly path: string;

  constructor(path: string) {
    this.path = resolve(path);
  }

  /** Call it before the rest: the folder may have been removed, or swapped for a link to somewhere else. */
  ensure(): void {
    const found = lstatSync(this.path, { throwIfNoEntry: false });
    if (found?.isDirectory()) return;
    if (found) throw new NaisysError("it is a link or a file, not a folder");
    const first = mkdirSync(this.path, { recursive: true });
    for (let made = this.path; first && made.startsWith(first); made = dirname(made)) chmodSync(made, 0o755);
  }

  stat(name: string): Stats | undefined {
    return lstatSync(join(this.path, name), { throwIfNoEntry: false });
  }

  /** A descriptor to append with. It never follows a link, and never waits for a FIFO. */
  open(name: string): number | undefined {
    try {
      return openSync(join(this.path, name), APPENDING);
    } catch (error) {
      if (NOT_A_FILE.includes(codeOf(error) ?? "")) return undefined;
      throw error;
    }
  }

  /** False if the name is taken. */
  create(name: string, text: string): boolean {
    const draft = draftName();
    const descriptor = openSync(join(this.path, draft), "wx");
    try {
      fchmodSync(descriptor, 0o644);
      writeFileSync(descriptor, text);
      return this.addName(draft, name);
    } finally {
      closeSync(descriptor);
      unlinkSync(join(this.path, draft));
    }
  }

  /** Gives a file a second name. False if that is taken. */
  addName(file: string, name: string): boolean {
    try {
      linkSync(join(this.path, file), join(this.path, name));
      return true;
    } catch (error) {
      if (codeOf(error) === "EEXIST") return false;
      throw error;
    }
  }

  /** Gives a file a second name, in place of whatever had it. */
  takeName(file: string, name: string): void {
    const draft = draftName();
    this.addName(file, draft);
    try {
      renameSync(join(this.path, draft), join(this.path, name));
    } finally {
      // A rename leaves both names if another process has just made them the same file.
      if (this.stat(draft)) unlinkSync(join(this.path, draft));
    }
  }
}
