import { stripVTControlCharacters } from "node:util";
import type { Masker } from "../../base/secrets.js";
import { takeTokens } from "../../base/tokens.js";

/** What a person would have seen of finished terminal output, within `tokenMax`. It writes no file. */
export function renderOutput(output: string, options: { masker: Masker; tokenMax: number }): Promise<string> {
  return Promise.resolve(takeTokens(options.masker.mask(stripVTControlCharacters(output)), options.tokenMax));
}
