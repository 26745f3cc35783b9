import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import { takeTokens } from "../../base/tokens.js";
import type { Recorder, RecorderOptions } from "./types.js";

const KEPT_CHARACTERS = 100_000;

export function createRecorder(options: RecorderOptions): Recorder {
  const decoder = new StringDecoder();
  let pending = "";
  return {
    fullScreen: false,
    applicationKeys: false,
    get midLine() {
      return /[^\n]$/.test(stripVTControlCharacters(pending.slice(-200)));
    },
    write(chunk) {
      pending = (pending + decoder.write(chunk)).slice(-KEPT_CHARACTERS);
    },
    take({ tokenMax }) {
      const lines = stripVTControlCharacters(pending).split(/\r*\n/);
      pending = "";
      const text = lines.map((line) => line.slice(line.lastIndexOf("\r") + 1)).join("\n");
      return Promise.resolve({
        text: takeTokens(options.masker.mask(text), tokenMax).replace(/\n$/, ""),
        screen: false,
      });
    },
    close() {
      pending = "";
    },
  };
}
