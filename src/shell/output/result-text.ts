import { abridge, showWhole } from "./abridge.js";
import { Sieve } from "./sieve.js";
import { Spill } from "./spill.js";

const BUFFER_BYTES = 1 << 20;
/** The end that is always at hand, for the result and for a spill file that reached its cap. */
const END_BYTES = 1 << 18;
const NEWLINE = 10;

/** The masked text of one result. It leaves the buffer in blocks that depend on the text alone. */
export class ResultText {
  private buffer: Buffer = Buffer.alloc(0);
  private length = 0;
  private readonly sieve = new Sieve();
  private readonly spill: Spill | undefined;

  constructor(spillFolder: string | undefined) {
    this.spill = spillFolder === undefined ? undefined : new Spill(spillFolder);
  }

  append(text: string): void {
    const most = this.length + 3 * text.length;
    if (most > this.buffer.length && this.buffer.length < BUFFER_BYTES) {
      const grown = Buffer.allocUnsafe(Math.min(BUFFER_BYTES, Math.max(most, 4 * this.buffer.length)));
      this.buffer.copy(grown, 0, 0, this.length);
      this.buffer = grown;
    }
    if (most < BUFFER_BYTES) {
      this.length += this.buffer.write(text, this.length);
      return;
    }
    for (let bytes = Buffer.from(text); bytes.length > 0; ) {
      if (this.length === BUFFER_BYTES) this.makeRoom();
      const copied = bytes.copy(this.buffer, this.length);
      this.length += copied;
      bytes = bytes.subarray(copied);
    }
  }

  /** The text within `tokenMax`. */
  finish(tokenMax: number): string {
    const end = this.buffer.subarray(0, this.length);
    const sifted = this.sieve.finish(end, tokenMax);
    const whole = showWhole(sifted, tokenMax);
    if (whole === undefined) return abridge(sifted, tokenMax, this.spill?.finish(end));
    this.discard();
    return whole;
  }

  discard(): void {
    this.spill?.discard();
  }

  private makeRoom(): void {
    const limit = BUFFER_BYTES - END_BYTES;
    const cut = this.buffer.lastIndexOf(NEWLINE, limit) + 1 || limit;
    const block = this.buffer.subarray(0, cut);
    this.spill?.write(block);
    this.sieve.sift(block);
    this.length = this.buffer.copy(this.buffer, 0, cut);
  }
}
