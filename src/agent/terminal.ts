import { MASK } from "../base/secrets.js";
import { shellQuote } from "../base/text.js";
import type { RunOptions, Shell, ShellResult, ShellState } from "../shell/types.js";
import { isProgramControl, ruleOn } from "./command-rules.js";
import type { Effect, JournalEvent } from "./events.js";
import { asksForSecret, HIDDEN } from "./hidden-input.js";
import type { Protection } from "./protection.js";
import type { Context } from "./context.js";
import { describeResult, notRun } from "./wording.js";

const DONE_WHEN_SECONDS = 1800;
const MASK_WARNING = `${MASK} only stands for a hidden value, which this would lose. Use its variable, or edit around it. If you mean these very characters, send it again`;

/** What came of one command, in the model's words. */
export interface Answer {
  text: string;
  /** Absent when nothing reached the shell. */
  result?: ShellResult;
  effect?: Effect;
}

export interface TerminalOptions {
  username: string;
  shell: Shell;
  context: Context;
  builtins: string[];
  protection?: Protection;
  /** Where `doneWhen` runs. */
  cwd: string;
  doneWhen?: string;
  /** Throws if another process has taken the agent over. */
  confirmHold(): Promise<void>;
}

/** The shell as the model meets it: with the rules for commands, protection, and the effects of built-in commands. */
export class Terminal {
  /** Set by a built-in command, and taken up when the shell hands control back. */
  requested?: Effect;
  private savedState: ShellState;
  private last?: ShellResult;
  /** The command that was last held back for having a mask in it. */
  private warned?: string;

  constructor(private readonly options: TerminalOptions) {
    this.savedState = options.shell.state;
  }

  /** Whether `text` would be typed to a program that may keep it off the screen. */
  async wouldHide(text: string): Promise<boolean> {
    const { shell } = this.options;
    if (!shell.busy || isProgramControl(text)) return false;
    return (!this.last?.screen || asksForSecret(this.last.output)) && shell.hidesInput();
  }

  /** A REPL has echo off too, and shows input by itself. Its prompt tells it from a question for a secret. */
  async takesSecret(): Promise<boolean> {
    const lastLine = this.last?.output.split("\n").at(-1) ?? "";
    return (asksForSecret(lastLine) || !/([>$#%=]|\.\.\.)\s*$/.test(lastLine)) && this.wouldHide("");
  }

  /** Hands `text` to bash or, if one is running, to its program. */
  async pass(text: string, options: RunOptions): Promise<ShellResult> {
    const { shell } = this.options;
    await this.options.confirmHold();
    this.last = await (shell.busy ? shell.reply(text, options) : shell.run(text, options));
    return this.last;
  }

  /** A command from the model, or its reply to the running program. */
  async send(text: string, options: RunOptions): Promise<Answer> {
    const { shell, builtins, protection, username, context } = this.options;
    if (text === HIDDEN) return { text: notRun("that is only how hidden input is shown; send the input itself") };
    const ruling = shell.busy ? { run: text, harmless: isProgramControl(text) } : ruleOn(text, builtins);
    if ("refusal" in ruling) return { text: notRun(ruling.refusal) };
    if (!ruling.harmless && text.includes(MASK) && text !== this.warned) {
      this.warned = text;
      return { text: notRun(MASK_WARNING) };
    }
    if (protection && !ruling.harmless) {
      const request = { agent: username, command: text, cwd: shell.state.cwd, program: context.program };
      const verdict = await protection(request, options.signal);
      if (!verdict.allowed) return { text: notRun(`refused: ${verdict.reason}`) };
    }
    const wasBusy = shell.busy;
    const answer = await this.run(ruling.run, options);
    const outcome = answer.result?.outcome;
    const missedProgram =
      !wasBusy &&
      outcome?.state === "exited" &&
      outcome.status !== 0 &&
      (isProgramControl(text) || text.startsWith("keys "));
    return missedProgram ? { ...answer, text: `${answer.text}\n[no program is running]` } : answer;
  }

  /** A command that needs no approval. */
  async run(command: string, options: RunOptions): Promise<Answer> {
    const result = await this.pass(command, options);
    const effect = this.takeRequested();
    const objection = effect?.kind === "complete" ? await this.objectionToCompleting(options) : "";
    const stopped = options.signal?.aborted ? "[interrupted from outside]" : "";
    const text = [describeResult(result), stopped, objection].filter(Boolean).join("\n");
    return { text, result, effect: objection ? undefined : effect };
  }

  takeRequested(): Effect | undefined {
    const effect = this.requested;
    this.requested = undefined;
    return effect;
  }

  /** The shell's folder, exports and functions, if they changed since they were last asked for. */
  stateChange(): JournalEvent[] {
    const { state } = this.options.shell;
    if (state === this.savedState) return [];
    this.savedState = state;
    return [{ type: "shell", state }];
  }

  private async objectionToCompleting(options: RunOptions): Promise<string> {
    const { shell, doneWhen, cwd } = this.options;
    if (doneWhen === undefined) return "";
    if (shell.busy) return "[completetask refused: end the running program first]";
    // A bash of its own, in the working folder, so that neither `cd` nor a function of the model's decides it.
    const check = `"$BASH" -p -c ${shellQuote(`cd -- ${shellQuote(cwd)} || exit\n${doneWhen}`)} </dev/null`;
    await this.options.confirmHold();
    const result = await shell.run(check, { ...options, timeoutSeconds: DONE_WHEN_SECONDS, keepBackground: true });
    if (result.outcome.state === "exited" && result.outcome.status === 0) return "";
    const report = shell.busy
      ? `${result.output}\n${describeResult(await shell.reply("kill"))}`
      : describeResult(result);
    return `[completetask refused: this check must pass first]\n$ ${doneWhen}\n${report}`;
  }
}
