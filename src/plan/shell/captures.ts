import { randomUUID } from "node:crypto";
import type { Shell, ShellOptions } from "../../shell/types.js";

const KEEPER = "naisys-keep-result";
const BYTES_MAX = 1_000_000;

export interface Captured {
  /** Unmasked, and with no line ends at its end. */
  stdout: string;
  /** Why it cannot serve as a word. */
  flaw?: string;
}

/**
 * Gets a command's exact standard output, which a terminal would redraw and mix with its errors. The output goes to a
 * private file, and comes back through a built-in command, since a sandbox has a /tmp of its own.
 */
export class Captures {
  private readonly kept = new Map<string, string | undefined>();

  readonly builtins: ShellOptions["builtins"] = {
    names: [KEEPER],
    run: async (call) => {
      const [file = ""] = call.args;
      if (this.kept.has(file)) this.kept.set(file, await call.readInput());
      return { status: 0, stdout: "", stderr: "" };
    },
  };

  /** `run` gets the command with its output redirected, and must leave the shell idle. */
  async around<Ending>(
    shell: Shell,
    command: string,
    run: (source: string) => Promise<Ending>,
  ): Promise<Ending & Captured> {
    const file = `/tmp/naisys-result-${randomUUID()}`;
    const ending = await run(`(umask 077; : >${file}) && { :\n${command}\n\n} >>${file}`);
    // A command of its own, so that it runs after `exit`, `set -e` or a kill too.
    const fetch = `[ -f ${file} ] && command -p head -c ${BYTES_MAX + 1} ${file} | ${KEEPER} ${file}; command -p rm -f ${file}`;
    this.kept.set(file, undefined);
    const { outcome } = await shell.run(fetch, { keepBackground: true });
    if (outcome.state !== "exited") await shell.reply("kill");
    const text = this.kept.get(file);
    this.kept.delete(file);
    if (text === undefined) return { ...ending, stdout: "", flaw: "was lost" };
    // Bytes that are not UTF-8 have become U+FFFD on the way.
    const isUsable = Buffer.byteLength(text) <= BYTES_MAX && !/[\0\ufffd]/.test(text);
    return {
      ...ending,
      stdout: text.replace(/(?<!\n)\n+$/, ""),
      flaw: isUsable ? undefined : "is not UTF-8 text or is over 1 MB",
    };
  }
}
