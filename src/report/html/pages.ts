import { closeSync, fstatSync, readSync, type Stats, writeFileSync } from "node:fs";
import { ENTRY_END } from "./entry.js";
import type { PublicFolder } from "./folder.js";
import { onwardLink, PAGE_START, pageFile, pageHead } from "./frame.js";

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
    private readonly name: string,
  ) {}

  /** With `atTop`, the entry begins a page. */
  append(entry: string, atTop = false): void {
    this.number ??= this.lastNumber();
    while (!this.tryAppend(this.number, entry, atTop)) this.number++;
  }

  private lastNumber(): number {
    const numberOf = (file: string): number => {
      const number = Number(/\.(\d{1,9})\.html$/.exec(file)?.[1]);
      return file === pageFile(this.name, number) ? number : 1;
    };
    return this.folder.names().reduce((last, file) => Math.max(last, numberOf(file) || 1), 1);
  }

  private tryAppend(number: number, entry: string, atTop: boolean): boolean {
    const file = pageFile(this.name, number);
    const descriptor = this.folder.open(file) ?? this.begin(number);
    return this.withPage(descriptor, (page, { ino, size }) => {
      if (size >= PAGE_BYTES || (atTop && !endsWith(page, size, HEAD_END))) return false;
      const latest = pageFile(this.name);
      if (this.folder.stat(latest)?.ino !== ino) this.folder.takeName(file, latest);
      this.write(page, { ino, size }, entry);
      return true;
    });
  }

  private begin(number: number): number | undefined {
    const { folder, name } = this;
    // A log that another program left under this name, such as NAISYS 1.6, is kept.
    if (number === 1 && isOnlyName(folder.stat(pageFile(name)))) folder.addName(pageFile(name), pageFile(name, 0));
    if (folder.create(pageFile(name, number), pageHead(name, number)) && number > 1) {
      this.withPage(folder.open(pageFile(name, number - 1)), (page, stats) => {
        this.write(page, stats, onwardLink(name, number));
        return true;
      });
    }
    return folder.open(pageFile(name, number));
  }

  /** Does `work` only if this is one of our pages, and closes it. */
  private withPage(descriptor: number | undefined, work: (page: number, stats: Stats) => boolean): boolean {
    if (descriptor === undefined) return false;
    try {
      const stats = fstatSync(descriptor);
      const ours = stats.isFile() && (this.isAsLeft(stats) || holds(descriptor, 0, PAGE_START));
      return ours && work(descriptor, stats);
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

function holds(descriptor: number, position: number, ascii: string): boolean {
  const bytes = Buffer.alloc(ascii.length);
  readSync(descriptor, bytes, 0, bytes.length, position);
  return bytes.toString("latin1") === ascii;
}

const endsWith = (descriptor: number, size: number, ascii: string): boolean =>
  holds(descriptor, size - ascii.length, ascii);
