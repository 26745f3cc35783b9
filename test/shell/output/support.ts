import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Masker } from "../../../src/base/secrets.js";
import { createRecorder } from "../../../src/shell/output/recorder.js";
import { scratchFolder } from "../../support/scene.js";

export const SECRET = "sk-test-0123456789abcdefghij";
export const masker = new Masker([SECRET]);

export function recording(options = {}) {
  const answers: string[] = [];
  const spillFolder = join(scratchFolder(), "spill");
  const settings = { masker, spillFolder, columns: 80, rows: 24, answer: (bytes) => answers.push(bytes), ...options };
  const recorder = createRecorder(settings);
  onTestFinished(() => recorder.close());
  const take = async (output: string | Buffer, { ended = true, tokenMax = 4000 } = {}) => {
    recorder.write(Buffer.from(output));
    return (await recorder.take({ tokenMax, ended })).text;
  };
  return {
    recorder,
    answers,
    spillFolder: settings.spillFolder,
    take,
    peek: (output) => take(output, { ended: false }),
  };
}

export const shown = (output, tokenMax = 4000) => recording().take(output, { tokenMax });

export const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i + 1)}\n`).join("");

/** A different word, with no digits, for each number. */
export const word = (n) => (n + 20_000).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);

export const spillPath = (text) => /\/\S+\.txt(?=\]$)/.exec(text)[0];
