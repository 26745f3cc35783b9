import type { Masker } from "../../base/secrets.js";

export interface RecorderOptions {
  masker: Masker;
  /** Made on first need. The recorders that share it keep it within its caps between them. */
  spillFolder: string;
  columns: number;
  rows: number;
  /** Takes the terminal's answers to a program's queries, such as the cursor's position. */
  answer(bytes: string): void;
}

export interface Shown {
  text: string;
  /** `text` is the whole screen of a full-screen program, after any ordinary output that came before it. */
  screen: boolean;
}

/** Turns the bytes of one stream, with `onlcr` on or off, into what a person would see. Memory stays flat. */
export interface Recorder {
  /** Cheap for bulk output. The chunk is not kept, so its buffer may be reused. */
  write(chunk: Buffer): void;
  /** Whether a program is on the alternate screen, or otherwise drawing a whole screen. */
  readonly fullScreen: boolean;
  /** Whether the program asked for application cursor keys, which changes what the arrows send. */
  readonly applicationKeys: boolean;
  /** Whether the program asked for pasted text to be marked, as line editors do. */
  readonly takesPaste: boolean;
  /** What is new since the last take, with no line end at its end. `ended` also resets the terminal's state. */
  take(options: { tokenMax: number; ended: boolean }): Promise<Shown>;
  /** Frees the emulator and descriptors. Spill files stay for whoever owns the folder to remove. */
  close(): void;
}
