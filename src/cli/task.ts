import { UsageError } from "../base/errors.js";
import { readInput } from "./piped.js";

const TASK_MEGABYTES_MAX = 16;

/** The text of `--task`. */
export async function readTask(given: string | undefined): Promise<string | undefined> {
  const task = given === "-" ? (await readInput(TASK_MEGABYTES_MAX)).replace(/^\ufeff/, "") : given;
  if (task?.trim() !== "") return task;
  throw new UsageError("The task is empty. Give --task some text, or pipe it in with --task -.");
}
