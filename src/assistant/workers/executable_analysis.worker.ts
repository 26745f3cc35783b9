import { constants, existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { machine, type } from "node:os";
import { basename } from "node:path";
import * as z from "zod/mini";
import { findProgram } from "../../base/programs.js";
import { isWithin } from "../../config/files.js";
import { type Elf, readElf } from "../inspect/elf.js";
import { absolutePath, describePath, permits, readPart } from "../inspect/files.js";
import { binaryFormatOf, describeText } from "../inspect/format.js";
import { missingLibraries } from "../inspect/libraries.js";
import { readMounts } from "../inspect/system.js";
import { defineWorker, type WorkerContext } from "./worker.js";

const HEAD_BYTES = 4096;

async function describeElf(path: string, elf: Elf, context: WorkerContext): Promise<string[]> {
  const lines = [`${elf.bits}-bit ELF ${elf.kind} for ${elf.machine}; this machine is ${machine()}.`];
  const usuallyRuns = machine().startsWith(elf.machine) || (elf.machine === "i686" && machine() === "x86_64");
  if (!usuallyRuns) lines.push("Problem: it is built for another architecture.");
  if (elf.truncated) lines.push("Problem: the file is cut short, as after a broken download.");
  if (elf.loader && !existsSync(elf.loader)) lines.push(`Problem: its loader ${elf.loader} does not exist.`);
  if (!usuallyRuns || !elf.libraries.length) return lines;
  const missing = await missingLibraries(path, elf, context);
  lines.push(missing.length ? `Problem: missing libraries: ${missing.join(", ")}` : "All its libraries are present.");
  return [...lines, `It needs ${elf.libraries.join(", ")}`];
}

async function describeScript(text: string, context: WorkerContext): Promise<string[]> {
  const lines = [describeText(text)];
  const [, before, shebang] = /^(\s*)#!([^\n]*)/.exec(text) ?? [];
  if (shebang === undefined) {
    const page = /^\s*<(!doctype html|html)/i.test(text);
    return [...lines, page ? "Problem: it is a web page, not a program." : "Problem: it has no #! line."];
  }
  lines.push(`Interpreter line: #!${shebang.trim()}`);
  if (before) lines.push("Problem: #! is not the very first two bytes, so the kernel ignores it.");
  if (shebang.endsWith("\r"))
    lines.push("Problem: that line ends in CRLF, and the carriage return is read as part of it.");

  const [interpreter = "", ...words] = shebang.trim().split(/\s+/);
  if (!(await permits(absolutePath(interpreter, context), constants.X_OK))) {
    const elsewhere = findProgram(basename(interpreter), context.variables.PATH);
    lines.push(
      `Problem: the interpreter ${interpreter} does not exist or cannot be run.${elsewhere ? ` There is ${elsewhere}.` : ""}`,
    );
  }
  const name = basename(interpreter) === "env" ? words.find((word) => !/^-|=/.test(word)) : undefined;
  if (name && !name.includes("/")) {
    const found = findProgram(name, context.variables.PATH);
    lines.push(found ? `${name} is ${found}` : `Problem: ${name} is not on the PATH.`);
    if (words.length > 1 && !words[0]?.startsWith("-S"))
      lines.push("Problem: without -S, env gets all its arguments as one name.");
  }
  return lines;
}

async function describeProgram(path: string, size: number, context: WorkerContext): Promise<string[]> {
  if (size === 0) return ["Problem: it is empty."];
  if (!(await permits(path, constants.R_OK))) return [];
  const elf = await readElf(path, size);
  if (elf) return describeElf(path, elf, context);
  const head = await readPart(path, 0, HEAD_BYTES);
  // An installer may be a script with an archive at its end.
  const format = head.subarray(0, 2).toString() === "#!" ? undefined : binaryFormatOf(head);
  return format
    ? [`Format: ${format}; this machine runs ${type()} on ${machine()}.`]
    : describeScript(head.toString(), context);
}

export default defineWorker({
  description:
    "Why a program or script may not run: mode, architecture, interpreter, libraries, mount. Takes a path or a command's name.",
  schema: z.object({ path: z.string() }),
  async gather(input, context) {
    const here = absolutePath(input.path, context);
    const isName = !input.path.includes("/");
    const onPath = isName ? findProgram(input.path, context.variables.PATH) : undefined;
    if (isName && !onPath && !existsSync(here)) return [`${input.path} is neither on the PATH nor in this folder.`];
    const path = onPath && !existsSync(here) ? onPath : here;
    const { stats, lines } = await describePath(path);
    if (isName) lines.push(`Typed with no ./ the name runs ${onPath ?? "nothing: it is not on the PATH"}.`);
    if (!stats.isFile()) return [...lines, "Problem: it is not a regular file."];
    if (!(stats.mode & 0o111)) lines.push("Problem: it has no execute permission.");

    const real = await realpath(path);
    const mount = (await readMounts()).findLast(({ folder }) => isWithin(folder, real));
    if (mount?.options.includes("noexec")) lines.push(`Problem: ${mount.folder} is mounted noexec.`);
    return [...lines, ...(await describeProgram(path, stats.size, context))];
  },
});
