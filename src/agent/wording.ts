import type { Outcome, ShellResult } from "../shell/types.js";

/** `~/site` for a folder in the home. */
export function shortFolder(cwd: string, home: string): string {
  return cwd === home || cwd.startsWith(`${home}/`) ? `~${cwd.slice(home.length)}` : cwd;
}

export const tokenGauge = (tokens: number, limit: number): string => `[Tokens: ${tokens}/${limit}]`;

export const notRun = (reason: string): string => `[not run: ${reason}]`;

export const INTERRUPTED = "[interrupted: the runner stopped during this command, so it may be partly done]";

/** Models are told to put prose in single quotes, and prose has apostrophes. */
const OPEN_QUOTE = /^bash: .*unexpected EOF while looking for matching `''$/m;
const OPEN_QUOTE_HINT = `[an apostrophe ends single quotes; inside them, write it as '\\'']`;

function statusLine(outcome: Outcome, screen: boolean): string {
  switch (outcome.state) {
    case "exited":
      if (outcome.restarted) return `[exit ${outcome.status}] [shell restarted; folder, exports and functions kept]`;
      return outcome.status === 0 ? "" : `[exit ${outcome.status}]`;
    case "running":
      return `[still running after ${Math.round(outcome.seconds)}s; send wait [seconds] or kill; anything else is typed to it]`;
    case "waiting":
      return screen
        ? "[screen shown; waiting for input; send keys (such as: keys Down Escape :q Enter), or kill]"
        : "[waiting for input; send a line to type, keys (such as: keys C-d), or kill]";
  }
}

/** A command's output and status line. This is the one place where an outcome is put into words. */
export function describeResult({ output, background, outcome, screen, unsent }: ShellResult): string {
  return [
    background && `[from background jobs]\n${background}\n[end of background output]`,
    output,
    unsent && "[the program had already ended, so your reply was not sent or run]",
    unsent && outcome.state === "exited" && outcome.status === 0 ? "[exit 0]" : statusLine(outcome, screen === true),
    outcome.state === "exited" && outcome.status === 2 && OPEN_QUOTE.test(output) && OPEN_QUOTE_HINT,
  ]
    .filter(Boolean)
    .join("\n");
}
