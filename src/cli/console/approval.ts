import { setImmediate as nextTurn } from "node:timers/promises";
import type { Protection } from "../../agent/protection.js";
import { Queue } from "../../base/time.js";
import { type Palette, paletteFor } from "../../report/palette.js";
import { isYes, LineReader } from "./line-reader.js";

/** Asks the person about each command. Anything but a yes is a no, and other words go to the model as the reason. */
export function approver(reader: LineReader, paint: Palette, print: (text: string) => void): Protection {
  return async ({ agent, command, cwd, program }, signal) => {
    const action = program === undefined ? `run, in ${cwd}` : `type to ${program}`;
    const reply = await reader.ask({
      onOpen() {
        print(`${paint.debug(`${agent} wants to ${action}:`)}\n${paint.model(command)}`);
        reader.forgetTypedAhead();
      },
      prompt: () => paint.debug("Allow it? [y/n, or a reason to refuse] "),
      signal,
    });
    if (isYes(reply)) return { allowed: true };
    if ("event" in reply) {
      if (reply.event === "interrupt") reader.onInterrupt?.();
      return { allowed: false, reason: "the admin gave no answer" };
    }
    const reason = reply.line.trim().replace(/^no?(?:$|[\s,.:]+)/i, "");
    return { allowed: false, reason: `the admin said no${reason && `: ${reason}`}` };
  };
}

/** The terminal of an unattended run, which holds the keyboard only while it asks. */
export class AskingTerminal {
  private reader?: LineReader;
  private readonly queue = new Queue();

  /** Prints whole lines on standard error, above the question if there is one. */
  readonly print = (text: string): void => {
    if (this.reader) this.reader.print(text);
    else process.stderr.write(`${text}\n`);
  };

  readonly approve: Protection = (request, signal) =>
    this.queue.add(async () => {
      const reader = (this.reader = new LineReader(process.stdin, process.stderr));
      reader.onInterrupt = () => process.kill(process.pid, "SIGINT");
      try {
        // A whole turn of the event loop takes in what was typed ahead, so that it can be forgotten.
        await nextTurn().then(nextTurn);
        return await approver(reader, paletteFor(process.stderr), this.print)(request, signal);
      } finally {
        reader.close();
        this.reader = undefined;
      }
    });
}
