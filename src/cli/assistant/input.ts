import { once } from "node:events";
import { UsageError } from "../../base/errors.js";

const PIPED_MEGABYTES_MAX = 64;

export async function readPiped(): Promise<string> {
  if (process.stdin.isTTY) return "";
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > PIPED_MEGABYTES_MAX * 2 ** 20) {
      throw new UsageError(`The piped input is over ${PIPED_MEGABYTES_MAX} MB. Pipe it through tail or grep first.`);
    }
  }
  return Buffer.concat(chunks).toString().trimEnd();
}

/** Takes one key. Any other than q or d declines, so that what was typed ahead sends nothing. */
export async function offerModes(): Promise<"quick" | "deep" | undefined> {
  const { stdin, stderr } = process;
  stdin.setRawMode(true);
  stderr.write("Ask the assistant? [q]uick, [d]eep or [N]o ");
  const [key] = (await once(stdin, "data")) as [Buffer];
  stdin.setRawMode(false).pause();
  const choice = (["quick", "deep"] as const).find((mode) => mode[0] === key.toString().trim().toLowerCase());
  stderr.write(`${choice ?? "no"}\n`);
  return choice;
}
