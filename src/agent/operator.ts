import { oneLine } from "../base/text.js";
import type { ToolCall } from "../model/types.js";
import type { RunOptions, Shell, ShellResult } from "../shell/types.js";
import type { Effect, JournalEvent } from "./events.js";
import { hide, hideInReply } from "./hidden-input.js";
import type { Mind, ReplyEvent } from "./mind.js";
import type { Step } from "./progress.js";
import type { Sessions } from "./sessions.js";
import type { Answer, Terminal } from "./terminal.js";
import type { Transcript } from "./transcript.js";
import { describeResult, INTERRUPTED, notRun, shortFolder, tokenGauge } from "./wording.js";

const LEAST_OUTPUT_TOKENS = 200;
/** How much more room listings and code may take than the estimate by which they are cut. */
const OUTPUT_DENSITY = 1.4;
/** With a length of time, which tells it from a mention or a mistake. */
const WAITS = /\b(sleep|pause) +["']?[\d.$]|\bllmail +wait(?! +[a-z])/;

export interface OperatorOptions {
  username: string;
  home: string;
  initialCommands: string[];
  shell: Shell;
  terminal: Terminal;
  transcript: Transcript;
  mind: Mind;
  sessions: Sessions;
}

const ended = ({ kind }: Effect): string => (kind === "complete" ? "task" : "session");

function commandOf({ name, input }: ToolCall): string | undefined {
  return name === "shell" && typeof input?.command === "string" ? input.command : undefined;
}

/** Runs commands and journals them. Each is journalled before it starts, so that after a crash none runs twice. */
export class Operator {
  constructor(private readonly options: OperatorOptions) {}

  /** The shell's folder as the prompt shows it. */
  get folder(): string {
    return shortFolder(this.options.shell.state.cwd, this.options.home);
  }

  /** Runs the calls of a reply in order, until one leaves a program running or ends the session. */
  async carryOut(reply: ReplyEvent, signal: AbortSignal): Promise<Step[]> {
    const { shell, terminal, transcript } = this.options;
    const calls = reply.context?.calls ?? [];
    const steps: Step[] = [];
    let unrecorded: JournalEvent[] = [reply];
    let hidden: string | undefined;
    let skipping: string | undefined;
    for (const call of calls) {
      const command = commandOf(call);
      if (skipping || command === undefined) {
        skipping ??= 'malformed call; the tool is shell, with one string argument, {"command": "…"}';
        await this.finish(unrecorded.splice(0), { text: notRun(skipping) }, call);
        continue;
      }
      const typed = shell.busy;
      const begin = this.begin("model", command);
      const send = (): Promise<Answer> => terminal.send(command, this.runOptions(signal, calls.length - steps.length));
      let answer: Answer;
      if (await terminal.wouldHide(command)) {
        // Only the result tells a password from a line that the program shows itself, so the journal waits for it.
        answer = await send();
        if (answer.result?.hiddenInput || !answer.result) {
          hidden = command;
          unrecorded = [hideInReply(reply, command)];
          answer.text = answer.result ? answer.text : hide(answer.text, command);
        }
        unrecorded.push(begin(hidden));
      } else {
        const event = begin(hidden);
        const status = { state: "running", ...(!typed && { lastCommand: oneLine(event.command, 200) }) };
        await transcript.record([...unrecorded.splice(0), event], { status });
        answer = await send().catch((error: unknown) => this.abandon(error));
      }
      await this.finish(unrecorded.splice(0), answer, call);

      const waitedFor = typed && /^\s*wait\b/.test(command) && answer.result?.outcome.state !== "waiting";
      const waited = answer.result !== undefined && (waitedFor || WAITS.test(command));
      steps.push({ command, output: answer.result ? answer.text : "", waited });
      if (signal.aborted) skipping = "interrupted from outside";
      else if (shell.busy) skipping = "an earlier call left a program running";
      else if (answer.effect) skipping = `an earlier call ended the ${ended(answer.effect)}`;
      else if (!answer.result || answer.result.unsent) skipping = "an earlier call was not run";
    }
    if (unrecorded.length > 0) await transcript.record(unrecorded);
    return steps;
  }

  /** Runs the next that this session has not begun, if any. While a program is running, they wait for it. */
  async runInitialCommand(signal: AbortSignal): Promise<boolean> {
    const { initialCommands, shell, terminal, transcript } = this.options;
    const left = initialCommands.slice(transcript.context.initialCommandsRun);
    if (left[0] === undefined || shell.busy) return false;
    await transcript.record([this.begin("runner", left[0])()], { status: { state: "running" } });
    // Between them they take no more than half of the room that is left.
    await this.finish([], await terminal.run(left[0], this.runOptions(signal, 2 * left.length)));
    return true;
  }

  /** After a crash: answers the calls that were open, and tells the model what became of its program. */
  async closeOpenCalls(): Promise<void> {
    const { transcript } = this.options;
    const { context } = transcript;
    const { begun, program } = context;
    if (begun) await this.finish([], { text: INTERRUPTED }, begun.by === "model" ? context.unanswered[0] : undefined);
    await this.skipOpenCalls("the runner stopped before this call");
    if (program !== undefined) {
      // Input to a program with echo off is journalled only with its result.
      const doubt = "your last input to it may be missing above, and may have taken effect";
      await transcript.tell(
        `interrupted: the runner stopped while this was running: ${oneLine(program, 200)}; ${doubt}`,
        {
          programEnded: true,
        },
      );
    }
  }

  /** Whether what a person types now should be kept off their screen too. */
  takesSecret(): Promise<boolean> {
    return this.options.terminal.takesSecret();
  }

  /** A person's command, or reply to the running program. It stays out of the journal. */
  async debug(text: string, options: RunOptions): Promise<ShellResult> {
    const { terminal, transcript } = this.options;
    const result = await terminal.pass(text, { ...options, keepBackground: true });
    const stateChange = terminal.stateChange();
    if (stateChange.length > 0) await transcript.record(stateChange);
    if (transcript.context.program !== undefined && result.outcome.state === "exited") {
      const status = describeResult({ outcome: result.outcome, output: "" }) || "[exit 0]";
      await transcript.tell(`the admin took over your running program, and it has ended: ${status}`, {
        programEnded: true,
      });
    }
    const effect = terminal.takeRequested();
    if (effect) await transcript.tell(`the admin ended the ${ended(effect)}`, { effect });
    return result;
  }

  /** The guard could not finish, at the spend limit say. Providers refuse a history with open calls. */
  private async abandon(error: unknown): Promise<never> {
    await this.skipOpenCalls("interrupted before it could start");
    throw error;
  }

  private async skipOpenCalls(reason: string): Promise<void> {
    const open = this.options.transcript.context.unanswered.slice();
    for (const call of open) await this.finish([], { text: notRun(reason) }, call);
  }

  /** Takes the prompt as it is now, for an event that may be recorded only after the command. */
  private begin(
    by: "model" | "runner",
    command: string,
  ): (hidden?: string) => Extract<JournalEvent, { type: "command" }> {
    const event = {
      type: "command" as const,
      by,
      prompt: this.prompt(""),
      ...(this.options.shell.busy && { input: true as const }),
    };
    return (hidden) => ({ ...event, command: hidden === undefined ? command : hide(command, hidden) });
  }

  private finish(before: JournalEvent[], { text, result, effect }: Answer, call?: ToolCall): Promise<void> {
    const { transcript, terminal } = this.options;
    const context = { answers: call && { id: call.id, name: call.name }, prompt: this.prompt(text), effect };
    const output: JournalEvent = { type: "output", text, outcome: result?.outcome, context };
    return transcript.record([...before, output, ...terminal.stateChange()], { status: { state: "thinking" } });
  }

  /** While a program has the terminal there is no shell prompt, as in any terminal. */
  private prompt(output: string): string {
    const { username, shell, transcript, mind } = this.options;
    const gauge = tokenGauge(transcript.context.tokensWith(output), mind.tokenLimit);
    return shell.busy ? gauge : `${username}@naisys:${this.folder} ${gauge}$`;
  }

  /** An output gets no more than its share of the room left, so that the model is warned before the context is full. */
  private runOptions(signal: AbortSignal, shares: number): RunOptions {
    const { transcript, mind, sessions } = this.options;
    const room = transcript.context.room(mind.tokenLimit) - LEAST_OUTPUT_TOKENS;
    const share = Math.floor(room / shares / OUTPUT_DENSITY);
    return { signal, outputTokenMax: Math.min(sessions.outputTokenMax, Math.max(share, LEAST_OUTPUT_TOKENS)) };
  }
}
