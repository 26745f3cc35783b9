import { messageOf } from "../../base/errors.js";
import { oneLine } from "../../base/text.js";
import { within } from "../../base/time.js";
import { StructuredTool } from "../../plan/tool.js";
import { shownOutput } from "../context.js";
import type { TextMasker } from "../secrets.js";
import type { Worker, WorkerContext } from "./worker.js";

const WORKER_LIMITS = { timeoutMs: 10_000, tokenMax: 2000 };

export interface WorkerSurroundings extends Omit<WorkerContext, "signal" | "mask"> {
  masker: TextMasker;
  /** Hears what each worker is about to do. */
  onProgress(text: string): void;
}

/** A worker as a tool of the plan engine: announced, held to its limits, and masked. */
export function toolOf(
  name: string,
  worker: Worker,
  surroundings: WorkerSurroundings,
  limits = WORKER_LIMITS,
): StructuredTool {
  const { masker } = surroundings;
  const mask = (text: string): string => masker.mask(text);
  return new StructuredTool({
    name,
    description: worker.description,
    schema: worker.schema,
    async func(input, run) {
      surroundings.onProgress(oneLine(mask([name, ...Object.values(input)].join(" ")), 100));
      let lines = [`No result within ${limits.timeoutMs / 1000} s.`];
      await within(limits.timeoutMs, run.signal, async (signal) => {
        lines = await worker.gather(input, { ...surroundings, mask, signal }).catch((error: unknown) => {
          return signal.aborted ? lines : [messageOf(error)];
        });
      });
      return shownOutput(lines.join("\n"), masker, limits.tokenMax);
    },
  });
}
