import { readPart } from "./files.js";

/** Named as `uname -m` names them. */
const MACHINES: Record<number, string> = {
  3: "i686",
  8: "mips",
  20: "ppc",
  21: "ppc64",
  22: "s390x",
  40: "arm",
  62: "x86_64",
  183: "aarch64",
  243: "riscv64",
  258: "loongarch64",
};
const KINDS: Record<number, string> = { 1: "object file, not linked", 4: "core dump" };
const SEGMENT = { load: 1, dynamic: 2, interpreter: 3 };
const TAG = { end: 0, needed: 1, strings: 5, rpath: 15, runpath: 29 };
const TABLE_BYTES_MAX = 65_536;
const NAME_BYTES_MAX = 4096;

export interface Elf {
  bits: 32 | 64;
  machine: string;
  kind: string;
  /** The file ends before its segments do. */
  truncated: boolean;
  loader?: string;
  libraries: string[];
  /** Where it asks for its libraries to be sought. */
  folders: string[];
}

/** Reads an ELF file's headers, and never runs it. Absent if the file is too short to have any. */
export async function readElf(path: string, size: number): Promise<Elf | undefined> {
  const header = await readPart(path, 0, 64);
  if (header.length < 64 || header.toString("latin1", 0, 4) !== "\x7fELF") return undefined;
  const wide = header[4] === 2;
  const word = wide ? 8 : 4;
  const number = (bytes: Buffer, at: number, length: number): number => {
    const digits = [...bytes.subarray(at, at + length)];
    return (header[5] === 2 ? digits : digits.reverse()).reduce((sum, byte) => sum * 256 + byte, 0);
  };
  const part = (at: number, length: number): Promise<Buffer> =>
    readPart(path, Math.min(at, size), Math.min(length, TABLE_BYTES_MAX));
  const rows = async (at: number, length: number, rowLength: number): Promise<Buffer[]> => {
    const table = await part(at, length);
    return Array.from({ length: table.length / rowLength }, (_, row) => table.subarray(row * rowLength));
  };
  const stringAt = async (at: number): Promise<string> =>
    (await part(Math.max(0, at), NAME_BYTES_MAX)).toString().split("\0", 1)[0] ?? "";

  const rowLength = wide ? 56 : 32;
  const count = number(header, wide ? 56 : 44, 2);
  const segments = (await rows(number(header, 24 + word, word), count * rowLength, rowLength)).map((row) => ({
    type: number(row, 0, 4),
    offset: number(row, word, word),
    address: number(row, 2 * word, word),
    length: number(row, 4 * word, word),
  }));
  const segment = (type: number): (typeof segments)[number] | undefined => segments.find((one) => one.type === type);

  const dynamic = segment(SEGMENT.dynamic);
  const entries = dynamic ? await rows(dynamic.offset, dynamic.length, 2 * word) : [];
  const end = entries.findIndex((row) => number(row, 0, word) === TAG.end);
  const values = (...tags: number[]): number[] =>
    entries
      .slice(0, Math.max(0, end))
      .flatMap((row) => (tags.includes(number(row, 0, word)) ? number(row, word, word) : []));
  const [address = 0] = values(TAG.strings);
  const holder = segments.findLast((one) => one.type === SEGMENT.load && one.address <= address);
  const strings = async (...tags: number[]): Promise<string[]> => {
    const found: string[] = [];
    if (holder)
      for (const at of values(...tags)) found.push(await stringAt(address - holder.address + holder.offset + at));
    return found.filter(Boolean);
  };

  const interpreter = segment(SEGMENT.interpreter);
  const machine = number(header, 18, 2);
  return {
    bits: wide ? 64 : 32,
    machine: MACHINES[machine] ?? `machine ${machine}`,
    kind: KINDS[number(header, 16, 2)] ?? "program or library",
    truncated: segments.length < count || segments.some(({ offset, length }) => offset + length > size),
    loader: interpreter && (await stringAt(interpreter.offset)),
    libraries: await strings(TAG.needed),
    folders: (await strings(TAG.rpath, TAG.runpath)).flatMap((list) => list.split(":")),
  };
}
