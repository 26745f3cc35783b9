import { readdirSync } from "node:fs";
import type * as z from "zod/mini";
import type { Variables } from "../../base/variables.js";

export interface WorkerContext {
  cwd: string;
  home: string;
  variables: Variables;
  /** What the user wrote themselves: their questions and commands. */
  usersWords: string;
  /** Findings are masked in any case. This is for text that is about to be cut, perhaps inside a secret. */
  mask(text: string): string;
  /** Aborts when the worker's time is up. */
  signal: AbortSignal;
}

/** Gathers facts for a deep answer. It only reads, and never hands its input to a shell. */
export interface Worker<Schema extends z.ZodMiniObject = z.ZodMiniObject> {
  description: string;
  schema: Schema;
  /** Lines of findings. What it throws is reported to the model. */
  gather(input: z.output<Schema>, context: WorkerContext): Promise<string[]>;
}

export const defineWorker = <Schema extends z.ZodMiniObject>(worker: Worker<Schema>): Worker<Schema> => worker;

/** Each NAME.worker.ts beside this file, by name. The bundler makes each a chunk that keeps that name. */
export async function loadWorkers(): Promise<Map<string, Worker>> {
  const files = readdirSync(new URL(".", import.meta.url)).sort();
  const names = new Set(files.flatMap((file) => /^(\w+)\.worker[.-]/.exec(file)?.[1] ?? []));
  const load = async (name: string): Promise<[string, Worker]> => {
    const module = (await import(`./${name}.worker.ts`)) as { default: Worker };
    return [name, module.default];
  };
  return new Map(await Promise.all([...names].map(load)));
}
