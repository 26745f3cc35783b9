import type { Masker } from "../../base/secrets.js";
import { createRecorder } from "./recorder.js";

interface RenderOptions {
  masker: Masker;
  tokenMax: number;
  /** The size of the terminal that it was written for. */
  columns?: number;
  rows?: number;
}

/** What a person would have seen of finished terminal output, within `tokenMax`. It writes no file. */
export async function renderOutput(output: string, options: RenderOptions): Promise<string> {
  const { masker, tokenMax, columns = 200, rows = 50 } = options;
  const recorder = createRecorder({ masker, columns, rows, answer() {} });
  recorder.write(Buffer.from(output));
  return (await recorder.take({ tokenMax, ended: true })).text;
}
