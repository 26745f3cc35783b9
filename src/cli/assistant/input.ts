import { once } from "node:events";
import { readInput } from "../stdio.js";

const PIPED_MEGABYTES_MAX = 64;

export async function readPiped(): Promise<string> {
  return process.stdin.isTTY ? "" : (await readInput(PIPED_MEGABYTES_MAX)).trimEnd();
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
