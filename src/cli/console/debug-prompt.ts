import type { Agent } from "../../agent/agent.js";
import { asTranscript } from "../../agent/context.js";
import { talkEvent } from "../../agent/inbox.js";
import { describeResult, tokenGauge } from "../../agent/wording.js";
import { oneLine } from "../../base/text.js";
import { follow, sleep } from "../../base/time.js";
import { costReport } from "../../report/cost.js";
import type { Palette } from "../../report/palette.js";
import HELP from "./help.txt";
import type { LineReader, Reply } from "./line-reader.js";
import { isUnfinished } from "./unfinished.js";
import type { ConsoleView } from "./view.js";

const PROGRESS_SECONDS = 1;

export interface ConsoleParts {
  agent: Agent;
  reader: LineReader;
  view: ConsoleView;
  paint: Palette;
  /** Aborts when the program is to end. */
  signal: AbortSignal;
  /** Runs work that Ctrl-C may cancel. */
  cancellable: <Result>(work: (signal: AbortSignal) => Promise<Result>) => Promise<Result>;
}

/** `counting`: the pause runs out. `idle`: the job is done, and only a message wakes it. `held`: only the person. */
export type Pause = "counting" | "idle" | "held";

/** The person's time between two model turns. */
export class DebugPrompt {
  constructor(private readonly parts: ConsoleParts) {}

  /** Resolves when the model is to have its turn, or the person leaves. */
  async attend(initial: Pause): Promise<"turn" | "exit"> {
    const { agent, reader, signal } = this.parts;
    const { shell, transcript } = agent.parts;
    for (let pause = initial; !signal.aborted; ) {
      // A program that the person started has the terminal until it ends.
      const ownProgram = shell.busy && transcript.context.program === undefined;
      const reply = await this.ask(ownProgram ? "held" : pause);
      if (signal.aborted) break;
      if ("line" in reply) {
        const word = ownProgram ? undefined : reply.line.trim();
        if (word === "") return "turn";
        if (word === "exit") break;
        if (word === "pause") pause = "held";
        else if (word === undefined || !(await this.runOwnCommand(word))) {
          const command = shell.busy ? reply.line : await this.readRestOf(reply.line);
          if (command === undefined) pause = "held";
          else await this.runInShell(command);
        }
      } else if (reply.event === "withdrawn") return "turn";
      else if (ownProgram && !reader.ended) await this.runInShell(reply.event === "end" ? "keys C-d" : "kill");
      else if (reply.event === "end") break;
      else pause = "held";
    }
    return "exit";
  }

  private async ask(pause: Pause): Promise<Reply> {
    const { agent, reader, paint, signal } = this.parts;
    const { definition, inbox, operator, transcript, mind, shell } = agent.parts;
    const { debugPauseSeconds, wakeOnMessage } = definition.settings;
    const counting = pause === "counting" && debugPauseSeconds > 0;
    const wakes = pause !== "held" && (wakeOnMessage || (pause === "idle" && debugPauseSeconds > 0));
    // A blackout is counted in turns, and an idle agent takes none.
    if (pause === "idle") inbox.endBlackout();
    const secret = await operator.takesSecret();

    const over = new AbortController();
    const end = (): void => over.abort();
    const deadline = Date.now() + debugPauseSeconds * 1000;
    if (counting) sleep(debugPauseSeconds * 1000, over.signal).then(end, end);
    if (wakes) inbox.until(() => inbox.hasNews, over.signal).then(end, end);
    const prompt = (typing: boolean): string => {
      const { program, tokens } = transcript.context;
      const parts = [
        `debug@naisys:${operator.folder}`,
        tokenGauge(tokens, mind.tokenLimit),
        counting && !typing && `[Paused: ${Math.max(0, Math.ceil((deadline - Date.now()) / 1000))}s]`,
        wakes && "[WakeOnMsg]",
        shell.busy && `[${secret ? "Hidden input" : "Input"} to ${program ? oneLine(program, 24) : "your program"}]`,
      ];
      return paint.debug(`${parts.filter(Boolean).join(" ")}# `);
    };
    return reader.ask({ prompt, secret, standing: true, signal: follow(signal, over) }).finally(end);
  }

  /** Goes on asking, as bash would, until the command is whole. Nothing, if the person gives it up. */
  private async readRestOf(command: string): Promise<string | undefined> {
    if (!isUnfinished(command)) return command;
    const { reader, paint } = this.parts;
    const reply = await reader.ask({ prompt: () => paint.debug("> "), standing: true });
    return "line" in reply ? this.readRestOf(`${command}\n${reply.line}`) : undefined;
  }

  private async runOwnCommand(line: string): Promise<boolean> {
    const { agent, view, paint } = this.parts;
    const { transcript, services, budget } = agent.parts;
    const { context } = transcript;
    const talk = /^talk(?:\s+|$)([^]*)/.exec(line)?.[1];
    if (talk) {
      await transcript.record([talkEvent(talk)]);
      agent.encourage();
    } else if (talk === "" || line === "help") view.print(paint.debug(HELP.trim()));
    else if (line === "cost") view.print(paint.debug(await costReport(services.store, budget.account.name)));
    else if (line === "context")
      view.print(paint.debug([context.system, "", ...asTranscript(context.messages)].join("\n")));
    else return false;
    return true;
  }

  private async runInShell(line: string): Promise<void> {
    const { agent, view, paint, cancellable } = this.parts;
    const { operator, transcript } = agent.parts;
    await cancellable(async (signal) => {
      let result = await operator.debug(line, { signal, timeoutSeconds: PROGRESS_SECONDS });
      // The person's own command shows its output as it comes, until it ends or asks.
      while (result.outcome.state === "running" && !result.screen && transcript.context.program === undefined) {
        view.print(paint.debug(result.output));
        result = await operator.debug(`wait ${PROGRESS_SECONDS}`, { signal });
      }
      view.print(paint.debug(describeResult(result)));
    });
  }
}
