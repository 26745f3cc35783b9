import * as z from "zod/mini";
import { messageOf } from "../../base/errors.js";
import { absolutePath, describePath, readPart } from "../inspect/files.js";
import { describeBiggest, listFolder } from "../inspect/folder.js";
import { binaryFormatOf, describeText } from "../inspect/format.js";
import { isKeyFile } from "../inspect/key-files.js";
import { defineWorker, type WorkerContext } from "./worker.js";

const HEAD_BYTES = 32_768;
const LINES_SHOWN = 40;
const LINE_WIDTH = 200;
const ENTRIES_SHOWN = 100;
const WITHHELD = "It may hold keys or passwords, so its content is withheld.";

async function describeContent(path: string, context: WorkerContext): Promise<string[]> {
  if (await isKeyFile(path)) return [WITHHELD];
  const head = await readPart(path, 0, HEAD_BYTES);
  const format = binaryFormatOf(head);
  if (format) return [`Format: ${format}`];
  const text = head.toString();
  if (/PRIVATE KEY( BLOCK)?-----|PuTTY-User-Key|AGE-SECRET-KEY-/.test(text)) return [WITHHELD];
  const lines = context.mask(text).split(/\r\n?|\n/, LINES_SHOWN);
  return [describeText(text), "First lines:", ...lines.map((line) => line.slice(0, LINE_WIDTH).toWellFormed())];
}

export default defineWorker({
  description:
    "A file's type, size, permissions, line endings and first lines; or a folder's entries and biggest files.",
  schema: z.object({ path: z.string() }),
  async gather(input, context) {
    const path = absolutePath(input.path, context);
    const { stats, lines } = await describePath(path);
    try {
      if (stats.isFile()) lines.push(...(await describeContent(path, context)));
      if (stats.isDirectory()) {
        lines.push(...(await describeBiggest(path, stats.dev)), `Entries: ${await listFolder(path, ENTRIES_SHOWN)}`);
      }
    } catch (error) {
      lines.push(`It cannot be read: ${messageOf(error)}`);
    }
    return lines;
  },
});
