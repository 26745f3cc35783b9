import type { Transcript } from "./transcript.js";

/** Small values that last as long as the job, across restarts. */
export class Memo {
  constructor(
    private readonly transcript: Transcript,
    private values: Record<string, unknown>,
  ) {}

  recall(key: string): unknown {
    return this.values[key];
  }

  remember(key: string, value: unknown): Promise<void> {
    this.values = { ...this.values, [key]: value };
    return this.transcript.record([{ type: "memo", values: this.values }]);
  }
}
