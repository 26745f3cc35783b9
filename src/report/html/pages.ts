import { closeSync, fstatSync, readSync, type Stats, writeFileSync } from "node:fs";
import { ENTRY_END } from "./entry.js";
import type { PublicFolder } from "./folder.js";
import { NUMBERED_BYTES, numberIn, onwardLink, pageFile, pageHead } from "./frame.js";

/** A page that has reached this takes no further entry. */
export const PAGE_BYTES = 512_000;
const HEAD_END = "</nav>\n";

/**
 * One log, as numbered pages that are only ever appended to. `<name>-log.html` is a second name of the last.
 * Processes that share it need no lock: an entry is one append, and only one of them can create the next page.
 */
export class Pages {
  private number?: number;
  /** The page as this process left it. While it is still so, it needs no checking. */
  private left?: Pick<Stats, "ino" | "size">;

  constructor(
    private readonly folder: PublicFolder,
    readonly name: string,
  ) {}

  /** Gives the number of the page that took it. With `atTop`, the entry begins a page. */
  append(entry: string, atTop = false): number {
    this.number ??= this.lastNumber();
    while (!this.tryAppend(this.number, entry, atTop)) this.number++;
    return this.number;
  }

  /** Without listing the folder, which grows for ever. */
  private lastNumber(): number {
    const { folder, name } = this;
    let number = this.withPage(folder.open(pageFile(name)), numberOf) ?? 1;
    while (folder.stat(pageFile(name, number + 1))) number++;
    return number;
  }

  private tryAppend(number: number, entry: string, atTop: boolean): boolean | undefined {
    const file = pageFile(this.name, number);
    const descriptor = this.folder.open(file) ?? this.begin(number);
    return this.withPage(descriptor, (page, { ino, size }) => {
      if (size >= PAGE_BYTES || (atTop && !endsWith(page, size, HEAD_END))) return false;
      this.write(page, { ino, size }, entry);
      const latest = pageFile(this.name);
      if (this.folder.stat(latest)?.ino !== ino) this.folder.takeName(file, latest);
      return true;
    });
  }

  private begin(number: number): number | undefined {
    const { folder, name } = this;
    // A log that another program left under this name, such as NAISYS 1.6, is kept.
    if (number === 1 && isOnlyName(folder.stat(pageFile(name)))) folder.addName(pageFile(name), pageFile(name, 0));
    if (folder.create(pageFile(name, number), pageHead(name, number)) && number > 1) {
      this.withPage(folder.open(pageFile(name, number - 1)), (page, stats) =>
        this.write(page, stats, onwardLink(name, number)),
      );
    }
    return folder.open(pageFile(name, number));
  }

  /** Does `work` only if this is one of our pages, and closes it. */
  private withPage<Result>(
    descriptor: number | undefined,
    work: (page: number, stats: Stats) => Result,
  ): Result | undefined {
    if (descriptor === undefined) return undefined;
    try {
      const stats = fstatSync(descriptor);
      const ours = stats.isFile() && (this.isAsLeft(stats) || numberOf(descriptor) !== undefined);
      return ours ? work(descriptor, stats) : undefined;
    } finally {
      closeSync(descriptor);
    }
  }

  private write(page: number, { ino, size }: Pick<Stats, "ino" | "size">, entry: string): void {
    const whole = this.isAsLeft({ ino, size }) || endsWith(page, size, ENTRY_END) || endsWith(page, size, HEAD_END);
    // A kill or a full disk can cut an entry short. If that was inside a tag, the first end tag only finishes it.
    const bytes = Buffer.from(whole ? entry : ENTRY_END + ENTRY_END + entry);
    writeFileSync(page, bytes);
    this.left = { ino, size: size + bytes.length };
  }

  private isAsLeft({ ino, size }: Pick<Stats, "ino" | "size">): boolean {
    return this.left?.ino === ino && this.left.size === size;
  }
}

const isOnlyName = (stats?: Stats): boolean => stats !== undefined && stats.isFile() && stats.nlink === 1;

function textAt(descriptor: number, position: number, length: number): string {
  const bytes = Buffer.alloc(length);
  readSync(descriptor, bytes, 0, length, position);
  return bytes.toString("latin1");
}

const numberOf = (descriptor: number): number | undefined => numberIn(textAt(descriptor, 0, NUMBERED_BYTES));

const endsWith = (descriptor: number, size: number, ascii: string): boolean =>
  textAt(descriptor, size - ascii.length, ascii.length) === ascii;
