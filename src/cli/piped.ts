import { UsageError } from "../base/errors.js";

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
