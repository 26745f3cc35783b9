import type { Protection } from "../../agent/protection.js";
import { NaisysError } from "../../base/errors.js";
import type { Masker } from "../../base/secrets.js";
import type { Shell, ShellResult, ShellState } from "../../shell/types.js";
import { HaltError } from "../errors.js";
import type { ToolContext } from "../tool.js";
import type { Step } from "../types.js";
import { type Captured, Captures } from "./captures.js";
import { ShellPool, type ShellStarter } from "./pool.js";

interface InputRequest {
  step: Step;
  /** What the program has printed since it last asked. */
  output: string;
  hidden: boolean;
}

export interface RunnerOptions {
  username: string;
  cwd: string;
  masker: Masker;
  startShell: ShellStarter;
  restore?: ShellState;
  stepTimeoutSeconds: number;
  protection?: Protection;
  /** Gets a line for a waiting program from a person, or undefined to end the program. */
  askInput?: (request: InputRequest) => Promise<string | undefined>;
}

interface Ending {
  /** What the terminal showed. */
  shown: string;
  fault?: string;
}

/** Runs the commands of a plan. Only one that ends by itself with status 0 is a success. */
export class CommandRunner {
  readonly shells: ShellPool;
  private readonly captures = new Captures();

  constructor(private readonly options: RunnerOptions) {
    this.shells = new ShellPool(options.startShell, this.captures.builtins, options.restore);
  }

  /** A result that another step takes is what `$(command)` would give. Any other is what the terminal showed. */
  async run(command: string, context: ToolContext): Promise<string> {
    const { step, signal, referenced } = context;
    await this.permit(command, signal);
    const work = (shell: Shell): Promise<Ending & Partial<Captured>> =>
      referenced
        ? this.captures.around(shell, command, (source) => this.follow(shell, source, context))
        : this.follow(shell, command, context);
    const {
      shown,
      fault,
      stdout = "",
      flaw,
    } = await this.shells.use(step.independent === true, work).catch((error: unknown) => {
      // No other plan would mend a shell that does not work.
      throw new HaltError(error, "interrupted");
    });
    // A program may answer a signal with status 0.
    signal.throwIfAborted();
    const output = this.options.masker.mask(stdout);
    if (fault) throw new NaisysError([output, shown, `[${fault}]`].filter(Boolean).join("\n"));
    if (flaw)
      throw new NaisysError(
        `The command ran, but its output ${flaw}, so it cannot be {{${step.id}}}. Pass it in a file.`,
      );
    return referenced ? output : shown;
  }

  private async permit(command: string, signal: AbortSignal): Promise<void> {
    const { protection, username: agent } = this.options;
    const cwd = this.shells.state?.cwd ?? this.options.cwd;
    const verdict = await protection?.({ agent, command, cwd }, signal).catch((error: unknown) => {
      throw new HaltError(error, "pending");
    });
    if (verdict && !verdict.allowed) throw new NaisysError(`Not run: ${verdict.reason}`);
  }

  private async follow(shell: Shell, source: string, { step, signal }: ToolContext): Promise<Ending> {
    const { stepTimeoutSeconds: timeoutSeconds, askInput } = this.options;
    const outputs: string[] = [];
    // What background jobs print is no part of this step's result.
    const options = { signal, timeoutSeconds, keepBackground: true };
    const noted = (result: ShellResult): ShellResult => {
      outputs.push(result.output);
      return result;
    };
    let { outcome, output, screen } = noted(await shell.run(source, options));
    while (outcome.state === "waiting" && !screen) {
      const line = await askInput?.({ step, output, hidden: await shell.hidesInput() });
      if (line === undefined || line.trim() === "kill") break;
      ({ outcome, output, screen } = noted(await shell.reply(line, options)));
    }
    if (outcome.state !== "exited") noted(await shell.reply("kill", options));
    const shown = outputs.filter(Boolean).join("\n");
    if (outcome.state === "exited") return { shown, fault: outcome.status ? `exit ${outcome.status}` : undefined };
    const why =
      outcome.state === "waiting" ? "waiting for input that nobody gave" : `still running after ${timeoutSeconds}s`;
    return { shown, fault: `killed: ${why}` };
  }
}
