import { randomUUID } from "node:crypto";
import { closeSync, fstatSync, mkdirSync, mkdtempSync, type Stats, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fill, shellQuote } from "../base/text.js";
import { BuiltinServer } from "./builtins.js";
import { prepareEnvironment } from "./environment.js";
import { type BashEvent, eventParser } from "./events.js";
import { fifoStream, openFifo } from "./fifo.js";
import keeperScript from "./keeper.sh";
import launchScript from "./launch.sh";
import { type ProcessInfo, sessionProcesses, signalAll } from "./processes.js";
import setupScript from "./setup.bash";
import { removeFolder, SYSTEM_PATH } from "./system.js";
import { MODES, Terminal } from "./terminal.js";
import type { ShellOptions } from "./types.js";

/** What launch.sh prints once its FIFOs exist. */
const FIFOS_MADE = 6;
const GRACE_MS = 1000;

export interface SessionListener {
  output(chunk: Buffer, source: "terminal" | "jobTerminal"): void;
  event(event: BashEvent): void;
  /** A built-in command took or gave up the foreground. */
  change(): void;
  /** The keeper has gone, so no further bash can start here. */
  lost(status: number): void;
}

/** One terminal, with the processes, FIFOs and built-in commands that belong to it. It outlives any one bash. */
export class Session {
  readonly terminal: Terminal;
  /** Takes the output of commands that start jobs, which tells it apart from that of later commands. */
  readonly jobTerminal: Terminal;
  readonly builtins: BuiltinServer;
  readonly leader: number;
  /** The terminal's path as bash sees it. */
  readonly device: string;
  /** Bash source that makes a new bash report to this session. */
  readonly setup: string;
  private readonly folder: string;
  private readonly nonce = randomUUID();
  private channels?: { commands: Socket; events: Socket; lifeline: number };
  private commandsInode?: number;
  private unsent = "";
  private closing?: Promise<void>;

  constructor(
    private readonly options: ShellOptions,
    private readonly listener: SessionListener,
  ) {
    const { spillFolder, sandbox } = options;
    mkdirSync(spillFolder, { recursive: true, mode: 0o700 });
    const folder = (this.folder = mkdtempSync(`${spillFolder}/.`));
    this.builtins = new BuiltinServer(folder, options, () => listener.change());
    const { bin, exchange } = this.builtins;
    const onExit = `{ \\__naisys_report 0 && \\builtin :; } >/dev/null 2>&1 59<>${shellQuote(join(folder, "events"))}`;
    this.setup = fill(setupScript, {
      nonce: this.nonce,
      modes: MODES,
      bin: shellQuote(bin),
      onExit: shellQuote(onExit),
    });

    // As files, so that `ps` shows short lines and `pkill -f` finds no stray words in them.
    const [launch, keeper] = [join(folder, "launch"), join(folder, "keeper")];
    writeFileSync(launch, fill(launchScript, { path: SYSTEM_PATH }), { mode: 0o600 });
    writeFileSync(keeper, keeperScript, { mode: 0o600 });
    const direct = { program: "/bin/sh", args: [keeper, this.nonce] };
    const reach = { readOnly: [spillFolder], writable: [exchange] };
    const { program, args } = sandbox?.wrap(direct.program, direct.args, "/", reach) ?? direct;
    this.jobTerminal = Terminal.open((chunk) => listener.output(chunk, "jobTerminal"));
    const { terminal, pid } = Terminal.spawn(
      {
        program: "/bin/sh",
        args: [launch, folder, spillFolder, this.jobTerminal.path, program, ...args],
        variables: prepareEnvironment(options, folder, bin),
        onExit: (status) => {
          if (!this.closing) listener.lost(status);
        },
      },
      (chunk) => (!this.channels && chunk.includes(FIFOS_MADE) ? this.connect() : listener.output(chunk, "terminal")),
    );
    this.terminal = terminal;
    this.leader = pid;
    this.device = sandbox ? "/dev/console" : terminal.path;
  }

  /** Lines for bash, or for the keeper while there is no bash. */
  send(...lines: string[]): void {
    const text = `${lines.join("\n")}\n`;
    if (this.channels) this.channels.commands.write(text);
    else this.unsent += text;
  }

  /** For lines that can wait until the result is on its way: waking bash may cost the runner its processor. */
  sendSoon(...lines: string[]): void {
    const commands = this.channels?.commands;
    commands?.cork();
    this.send(...lines);
    setImmediate(() => commands?.uncork());
  }

  carriesCommands(file: Stats): boolean {
    return file.isFIFO() && file.ino === this.commandsInode;
  }

  processes(descendants = false): Promise<ProcessInfo[]> {
    return sessionProcesses(this.leader, this.terminal.path, descendants);
  }

  close(): Promise<void> {
    return (this.closing ??= this.end());
  }

  private connect(): void {
    if (this.closing) return;
    const open = (name: string): number => openFifo(join(this.folder, name), "both");
    const parse = eventParser(this.nonce, (event) => this.listener.event(event));
    this.builtins.listen();
    const commands = open("commands");
    this.commandsInode = fstatSync(commands).ino;
    this.channels = {
      commands: fifoStream(commands, "write"),
      events: fifoStream(open("events"), "read").on("data", parse),
      // Last, as launch.sh goes on once this is open.
      lifeline: open("lifeline"),
    };
    this.channels.commands.write(this.unsent);
  }

  private async end(): Promise<void> {
    this.builtins.close();
    // The leader's group has only our own helpers. Its watcher stays till the end, in case the runner does not.
    // Nothing can outlive a sandbox, so what left the session is asked to end too.
    const others = async (): Promise<number[]> =>
      (await this.processes(this.options.sandbox !== undefined)).flatMap(({ pid, group }) =>
        group === this.leader ? [] : pid,
      );
    let left = await others();
    signalAll(left, "SIGHUP", "SIGTERM", "SIGCONT");
    this.channels?.commands.destroy();
    for (let waited = 0; left.length > 0 && waited < 2 * GRACE_MS; ) {
      const pause = Math.min(waited + 1, 50);
      await delay(pause);
      waited += pause;
      left = await others();
      if (waited >= GRACE_MS) signalAll(left, "SIGKILL");
    }
    signalAll([-this.leader], "SIGKILL");
    this.terminal.close();
    this.jobTerminal.close();
    this.channels?.events.destroy();
    if (this.channels) closeSync(this.channels.lifeline);
    removeFolder(this.folder);
  }
}
