import { type Agent, endingOf } from "../../agent/agent.js";
import type { Ending } from "../../agent/events.js";
import { openAgentStore } from "../../agent/store.js";
import { Cleanups } from "../../base/cleanups.js";
import { messageOf, UsageError } from "../../base/errors.js";
import { formatDollars } from "../../base/money.js";
import { follow } from "../../base/time.js";
import { loadAgentFile } from "../../config/agent-file.js";
import type { Environment } from "../../config/types.js";
import { paletteFor } from "../../report/palette.js";
import { LeaseLostError } from "../../store/types.js";
import { Host, type StartOptions } from "../../team/host.js";
import { overridesOf } from "../../team/run-target.js";
import type { JobFlags } from "../run/define.js";
import { catchTermination } from "../signals.js";
import { approver } from "./approval.js";
import { type ConsoleParts, DebugPrompt, type Pause } from "./debug-prompt.js";
import { isYes, LineReader } from "./line-reader.js";
import { ConsoleView } from "./view.js";

/** Runs one agent with the debug prompt between its turns. */
export async function runConsole(
  file: string,
  environment: Environment,
  flags: JobFlags = {},
  team?: StartOptions["team"],
): Promise<void> {
  const definition = loadAgentFile(file, environment, overridesOf(flags, environment));
  const options = { task: flags.task, fresh: flags.fresh, team };
  const termination = catchTermination();
  const paint = paletteFor(process.stdout);
  const reader = new LineReader(process.stdin, process.stdout);
  const view = new ConsoleView(reader, process.stdout, paint);
  reader.onInterrupt = () => process.kill(process.pid, "SIGINT");
  const cleanups = new Cleanups();
  cleanups.add(() => reader.close());
  try {
    const store = await openAgentStore(environment, (text) => view.print(paint.error(text)));
    cleanups.add(() => store.close());
    const approve = process.stdin.isTTY ? approver(reader, paint, view.print) : undefined;
    const agent = await new Host({ environment, store, onEvent: view.show, approve }).start(definition, options);
    cleanups.add(() => agent.parts.close());

    const signal = AbortSignal.any([termination.signal, agent.parts.stopped]);
    signal.addEventListener("abort", () => reader.close());
    const cancellable: ConsoleParts["cancellable"] = (work) => {
      const cancel = new AbortController();
      reader.onInterrupt = () => cancel.abort();
      return work(follow(signal, cancel)).finally(() => cancel.abort());
    };
    view.print(paint.debug("Enter gives the model its turn; talk <text> speaks to it; help lists the rest."));
    await alternate({ agent, reader, view, paint, signal, cancellable });
    if (signal.aborted) process.exitCode = termination.exitCode();
    else if (!process.stdin.isTTY && reader.ended) view.print(paint.aside("Input has ended. `naisys run` needs none."));
  } finally {
    view.print("");
    await cleanups.run();
  }
}

async function alternate(parts: ConsoleParts): Promise<void> {
  const { agent, view, paint, cancellable } = parts;
  const { transcript } = agent.parts;
  const prompt = new DebugPrompt(parts);
  let last: Ending | undefined;
  const step = (work: (signal: AbortSignal) => Promise<Ending | undefined>): Promise<Pause> =>
    cancellable(async (signal) => {
      try {
        last = await work(signal);
      } catch (error) {
        if (error instanceof UsageError || error instanceof LeaseLostError) throw error;
        last = signal.aborted ? undefined : endingOf(error);
      }
      view.print(signal.aborted ? paint.debug("Cancelled.") : "");
      if (!last) return signal.aborted ? "held" : "counting";
      await agent.end(last);
      if (last.status === "completed") view.print(paint.model(agent.parts.masker.mask(last.result)));
      return last.status === "completed" ? "idle" : "held";
    });

  let pause = await step((signal) => agent.prepare(signal));
  for (;;) {
    await transcript.enter(pause === "idle" ? "idle" : "at the debug prompt");
    if ((await prompt.attend(pause)) === "exit") return transcript.enter(last?.status ?? "stopped");
    await transcript.enter("thinking");
    if (last?.status === "spend-limit") await offerRaisedLimit(agent, parts);
    pause = await step(async (signal) => (await agent.turn(signal)) ?? agent.prepare(signal));
  }
}

/** The model may have edited the file, so a higher limit in it counts only when the person says so. */
async function offerRaisedLimit({ parts }: Agent, { reader, view, paint }: ConsoleParts): Promise<void> {
  const { definition, services, budget, transcript } = parts;
  if (definition.file === undefined) return;
  let spendLimitDollars: number;
  try {
    ({ spendLimitDollars } = loadAgentFile(definition.file, services.environment).settings);
  } catch (error) {
    return view.print(paint.error(messageOf(error)));
  }
  const { limit } = budget.account;
  if (spendLimitDollars <= limit.spendLimitDollars) {
    return view.print(paint.debug(`Raise spendLimitDollars in ${definition.file}, then press Enter.`));
  }
  const change = `from ${formatDollars(limit.spendLimitDollars)} to ${formatDollars(spendLimitDollars)}`;
  reader.forgetTypedAhead();
  const reply = await reader.ask({
    prompt: () => paint.debug(`The file raises the spend limit ${change}. Accept? [y/n] `),
  });
  if (!isYes(reply)) return;
  budget.account.limit = { ...limit, spendLimitDollars };
  await transcript.record([{ type: "notice", level: "info", text: `The admin raised the spend limit ${change}.` }], {
    profile: { spendLimitDollars },
  });
}
