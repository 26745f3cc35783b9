import { text as readText } from "node:stream/consumers";
import { UsageError } from "../base/errors.js";

/** The text of `--task`. */
export async function readTask(given: string | undefined): Promise<string | undefined> {
  const task = given === "-" ? await readText(process.stdin) : given;
  if (task?.trim() !== "") return task;
  throw new UsageError("The task is empty. Give --task some text, or pipe it in with --task -.");
}
