import { UsageError } from "../base/errors.js";
import { printable } from "../base/text.js";

const TASK_MEGABYTES_MAX = 16;

/** Prints lines on standard output, with nothing in them that could command a terminal. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** The same on standard error. */
export function printAside(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export const printNotice = (text: string): void => printAside(`naisys: ${text}`);

/** All of standard input, unchanged. Past the limit it is refused at once, as a pipe may never end. */
export async function readInput(megabytesMax: number): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > megabytesMax * 2 ** 20) {
      throw new UsageError(`The piped input is over ${megabytesMax} MB. Put it in a file, and give its path.`);
    }
  }
  return Buffer.concat(chunks).toString();
}

/** The text of `--task`. */
export async function readTask(given: string | undefined): Promise<string | undefined> {
  const task = given === "-" ? (await readInput(TASK_MEGABYTES_MAX)).replace(/^\ufeff/, "") : given;
  if (task?.trim() !== "") return task;
  throw new UsageError("The task is empty. Give --task some text, or pipe it in with --task -.");
}
