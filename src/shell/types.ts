import type { Masker } from "../base/secrets.js";

/** Where a command stands when control comes back. */
export type Outcome =
  /** `restarted`: bash itself ended, and another has taken its place. */
  { state: "exited"; status: number; restarted?: true } | { state: "running"; seconds: number } | { state: "waiting" };

export interface ShellResult {
  outcome: Outcome;
  /** What is new since the last result, masked and within the budget; for a full-screen program, its screen. */
  output: string;
  /** Set when `output` is a screen. */
  screen?: true;
  /** What background jobs printed since the last result. It shares the budget with `output`. */
  background?: string;
  /** The program had ended before the reply came, so the reply was not typed. */
  unsent?: true;
  /** The reply was meant for a program with echo off that has not shown it, so it must stay out of logs. */
  hiddenInput?: true;
}

/** What a new bash needs to take the place of an old one. Plain JSON, with no secret and no mask in it. */
export interface ShellState {
  cwd: string;
  /** Bash source that redoes what commands did to exports and functions. */
  setup: string;
}

export interface BuiltinCall {
  name: string;
  args: string[];
  /** The caller's folder, which in a subshell is not the shell's. */
  cwd: string;
  /** Whether the shell is waiting for the caller, which it does not for a background job. */
  inForeground: boolean;
  /** All piped or redirected input; undefined when that is the terminal. */
  readInput(): Promise<string | undefined>;
  /** Aborts when the caller is killed or the shell closes. */
  signal: AbortSignal;
}

export interface BuiltinAnswer {
  status: number;
  stdout: string;
  stderr: string;
}

export interface SandboxPolicy {
  network: boolean;
  /** The only folders that can be written. */
  writable: string[];
  /** Files that stay readable but unchangeable, even inside a writable folder: the agent file. */
  readOnly: string[];
  /** Files and folders to hide, even inside a writable folder: `.env` files, the database, the user's home. */
  hidden: string[];
}

/** What one program in the sandbox gets beyond the policy, even inside a hidden folder. */
export interface ExtraReach {
  readOnly: string[];
  writable: string[];
}

export interface Sandbox {
  readonly network: boolean;
  /** The command line that runs a program with the same reach as the sandboxed shell, and that of `extra`. */
  wrap(program: string, args: string[], cwd: string, extra?: ExtraReach): { program: string; args: string[] };
}

export interface ShellOptions {
  /** For git's author. */
  username: string;
  home: string;
  cwd: string;
  /** All that the shell inherits; it adds its own settings, such as HOME, TERM and PAGER. */
  variables: Readonly<Record<string, string>>;
  /** A folder of this shell's own, private and emptied at the start, for spill files. */
  spillFolder: string;
  /** Commands to put on PATH. Time spent in one in the foreground does not count against the timeout. */
  builtins: { names: string[]; run(call: BuiltinCall): Promise<BuiltinAnswer> };
  masker: Masker;
  outputTokenMax: number;
  commandTimeoutSeconds: number;
  sandbox?: Sandbox;
  restore?: ShellState;
}

export interface RunOptions {
  /** Aborting acts as `kill` does; the call then resolves with how the command ended. */
  signal?: AbortSignal;
  /** In place of `commandTimeoutSeconds`. May be Infinity. */
  timeoutSeconds?: number;
  /** In place of `outputTokenMax`. */
  outputTokenMax?: number;
  /** Leaves background output for the next result, as for a command from the debug prompt. */
  keepBackground?: boolean;
}

/** One persistent bash. One `run` or `reply` at a time. */
export interface Shell {
  /** True from a result of `running` or `waiting` until one of `exited`, even if the program has ended meanwhile. */
  readonly busy: boolean;
  /** As of the last command that ended. The same object until something in it changes. */
  readonly state: ShellState;
  /** Runs a command. Not allowed while `busy`. */
  run(command: string, options?: RunOptions): Promise<ShellResult>;
  /** `wait [seconds]`, `kill`, `keys …` or a line of input, for the running program. Never run as a command. */
  reply(text: string, options?: RunOptions): Promise<ShellResult>;
  /** Whether the running program has echo off, or had at the last result. */
  hidesInput(): Promise<boolean>;
  /** The command lines of background jobs that still run, each with its process id. */
  jobs(): Promise<string[]>;
  /** Ends bash and all that it started, apart from what was detached with `setsid`, and removes its files. */
  close(): Promise<void>;
}
