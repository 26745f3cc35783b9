import { closeSync, mkdirSync, openSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { codeOf } from "../../base/errors.js";

const FILE_BYTES_MAX = 32_000_000;
/** What older files may add up to when a new one is begun. */
const OLDER_BYTES_MAX = 96_000_000;
const FILE_COUNT_MAX = 20;
const NAME = /^out(\d+)\.txt$/;

/** The file that holds output too long to show. It is made on first need, and a failing disk only costs the file. */
export class Spill {
  private file: { path: string; descriptor: number } | undefined;
  private written = 0;
  private dropped = 0;
  private failure: string | undefined;

  constructor(private readonly folder: string) {}

  write(bytes: Buffer): void {
    if (this.dropped > 0 || this.written + bytes.length > FILE_BYTES_MAX) this.dropped += bytes.length;
    else this.append(bytes);
  }

  /** Adds the output's end, for which there is always room, and says where it all is. */
  finish(end: Buffer): string {
    const megabytes = Math.round(this.written / 1e6);
    if (this.dropped > 0) this.append(Buffer.from(`[${this.dropped} bytes not saved]\n`));
    this.append(end);
    if (!this.file) return `it could not be saved (${this.failure})`;
    const { path, descriptor } = this.file;
    this.file = undefined;
    closeSync(descriptor);
    return this.dropped > 0 ? `the first ${megabytes} MB and the end are in ${path}` : `all of it is in ${path}`;
  }

  /** Removes an unfinished file, whose name nobody was told. */
  discard(): void {
    if (!this.file) return;
    closeSync(this.file.descriptor);
    rmSync(this.file.path, { force: true });
    this.file = undefined;
  }

  private append(bytes: Buffer): void {
    if (this.failure) return;
    try {
      this.file ??= createFile(resolve(this.folder));
      writeFileSync(this.file.descriptor, bytes);
      this.written += bytes.length;
    } catch (error) {
      this.failure = codeOf(error) ?? "unknown error";
      this.discard();
    }
  }
}

/** Makes the folder's next file, after removing the oldest ones that are over its caps. */
function createFile(folder: string): { path: string; descriptor: number } {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const pathOf = (number: number): string => join(folder, `out${number}.txt`);
  const newestFirst = readdirSync(folder)
    .flatMap((name) => NAME.exec(name)?.slice(1).map(Number) ?? [])
    .sort((a, b) => b - a);
  let bytes = 0;
  for (const [index, older] of newestFirst.map(pathOf).entries()) {
    bytes += statSync(older, { throwIfNoEntry: false })?.size ?? 0;
    if (index + 1 >= FILE_COUNT_MAX || bytes > OLDER_BYTES_MAX) rmSync(older, { force: true });
  }
  const path = pathOf((newestFirst[0] ?? 0) + 1);
  return { path, descriptor: openSync(path, "wx", 0o600) };
}
