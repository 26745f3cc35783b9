import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { extname } from "node:path";
import type { Variables } from "../../base/variables.js";
import { processInfo } from "../../shell/processes.js";
import open from "./open.sh";
import { sharesTerminal } from "./process.js";

type Kind = "commands" | "suggestion" | "conversation";

/** The private files of the terminal that this process runs in. */
export class TerminalFiles {
  /** Whether the shell has the hooks. */
  readonly hooked: boolean;
  private stem?: string;

  constructor(private readonly variables: Variables) {
    const stem = variables.NAISYS_TERMINAL;
    this.hooked = stem !== undefined && sharesTerminal(Number(extname(stem).slice(1)));
    if (this.hooked) this.stem = stem;
  }

  read(kind: Kind): string {
    const file = this.path(kind);
    return file && existsSync(file) ? readFileSync(file, "utf8") : "";
  }

  /** Does nothing for a user who has no folder of their own. */
  write(kind: Kind, text: string): void {
    const file = this.path(kind);
    if (file) writeFileSync(file, text, { mode: 0o600 });
  }

  private path(kind: Kind): string | undefined {
    if (this.stem === undefined) {
      const own = processInfo(process.pid);
      const owner = own?.terminal ? own.session : process.ppid;
      const args = ["-c", open, "sh", hostname(), `${owner}`];
      this.stem = spawnSync("/bin/sh", args, { env: this.variables, encoding: "utf8" }).stdout.trimEnd();
    }
    return this.stem ? `${this.stem}.${kind}` : undefined;
  }
}
