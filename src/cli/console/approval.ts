import type { Protection } from "../../agent/protection.js";
import { type Palette, paletteFor } from "../../report/palette.js";
import { LineReader } from "./line-reader.js";

/** Asks the person about each command. Anything but a yes is a no, and other words go to the model as the reason. */
export function approver(reader: LineReader, paint: Palette): Protection {
  return async ({ agent, command, cwd, program }, signal) => {
    const action = program === undefined ? `run, in ${cwd}` : `type to ${program}`;
    reader.forgetTypedAhead();
    let shown = false;
    const prompt = (): string => {
      // Several agents may ask at once, so the command is printed only when its question's turn has come.
      if (!shown) reader.print(`${paint.debug(`${agent} wants to ${action}:`)}\n${paint.model(command)}`);
      shown = true;
      return paint.debug("Allow it? [y/n, or a reason to refuse] ");
    };
    const reply = await reader.ask({ prompt, signal });
    if ("event" in reply && reply.event === "interrupt") reader.onInterrupt?.();
    const answer = "line" in reply ? reply.line.trim() : "";
    if (/^y(es)?$/i.test(answer)) return { allowed: true };
    const reason = answer.replace(/^no?(?:$|[\s,.:]+)/i, "");
    return { allowed: false, reason: `the admin said no${reason && `: ${reason}`}` };
  };
}

/** For an unattended run, which holds the keyboard only while it asks. */
export function approverAtTerminal(): Protection {
  let queue: Promise<unknown> = Promise.resolve();
  return (request, signal) => {
    const verdict = queue.then(async () => {
      const reader = new LineReader(process.stdin, process.stderr);
      reader.onInterrupt = () => process.kill(process.pid, "SIGINT");
      try {
        return await approver(reader, paletteFor(process.stderr))(request, signal);
      } finally {
        reader.close();
      }
    });
    queue = verdict.catch(() => {});
    return verdict;
  };
}
