import type { Masker } from "../../base/secrets.js";
import { createRecorder } from "./recorder.js";

/** The terminal that the output was written for is unknown, so it is taken for a large one. */
const SIZE = { columns: 200, rows: 50 };

interface RenderOptions {
  masker: Masker;
  tokenMax: number;
}

/** What a person would have seen of finished terminal output, within `tokenMax`. It writes no file. */
export async function renderOutput(output: string, { masker, tokenMax }: RenderOptions): Promise<string> {
  const recorder = createRecorder({ masker, ...SIZE, answer() {} });
  recorder.write(Buffer.from(output));
  return (await recorder.take({ tokenMax, ended: true })).text;
}
