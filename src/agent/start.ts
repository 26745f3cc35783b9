import { Cleanups } from "../base/cleanups.js";
import type { BuiltinAnswer, BuiltinCall } from "../shell/types.js";
import { Agent } from "./agent.js";
import { Budget, toSpendLimit } from "./budget.js";
import { type AgentServices, answerCall, type Builtin } from "./builtin.js";
import { Gate } from "./gate.js";
import { Inbox } from "./inbox.js";
import { resumeJob } from "./job.js";
import { Memo } from "./memo.js";
import { Mind } from "./mind.js";
import { Models } from "./models.js";
import { Operator } from "./operator.js";
import { type AgentOptions, profileOf } from "./parts.js";
import { createProtection } from "./protection.js";
import { Sessions } from "./sessions.js";
import { Terminal } from "./terminal.js";
import { Transcript } from "./transcript.js";
import { openWorkplace } from "./workplace.js";

/** Takes hold of an agent, resumes its job or begins it, and starts its shell. Call `parts.close()` when done. */
export async function startAgent(options: AgentOptions): Promise<Agent> {
  const cleanups = new Cleanups();
  cleanups.add(() => options.onClose());
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= cleanups.run());
  try {
    return await assemble(options, cleanups, close);
  } catch (error) {
    await close().catch(() => {});
    throw error;
  }
}

async function assemble(options: AgentOptions, cleanups: Cleanups, close: () => Promise<void>): Promise<Agent> {
  const { definition, environment, store, lead, team } = options;
  const { settings } = definition;
  const { username, initialCommands, doneWhen } = settings;
  const workplace = await openWorkplace(definition, environment, team?.files);
  const { masker, home, cwd } = workplace;
  const task = options.task && masker.mask(options.task);

  const profile = profileOf(settings, { lead: lead?.username, team: team?.name, task });
  const lease = await store.agents.acquire(profile, { takeOver: options.takeOver });
  cleanups.add(() => lease.release());
  const transcript = new Transcript(username, lease, masker, options.onEvent);
  const notify = (text: string): void => transcript.notify(text);

  // As the journal has it.
  const job = masker.maskData({ file: definition.file, cwd, task });
  const place = options.takeOver ? workplace : undefined;
  const resumed = options.fresh ? undefined : await resumeJob(store, username, job, transcript.context, place);
  const memo = new Memo(transcript, resumed?.memo ?? {});
  const budget = lead?.budget.forChild() ?? new Budget({ name: username, limit: settings });
  const gate = new Gate({
    ledger: lease.ledger(budget.account.name),
    limit: () => toSpendLimit(budget.account.limit),
    masker,
    sleepsForWindow: true,
    onNotice: notify,
    onSpend: (amount) => budget.count(amount),
  });
  const stop = new AbortController();
  const inbox = new Inbox(store, settings, transcript, () => stop.abort());
  const unwatchHold = lease.onLost(() => stop.abort());
  cleanups.add(() => inbox.close(), unwatchHold);

  // A lead has said already what its aliases stand for.
  const models = new Models(definition, environment, lead ? () => {} : notify);
  const services: AgentServices = {
    settings,
    environment,
    gate,
    store: { ...store, mail: lease.mail },
    inbox,
    budget,
    masker,
    sandbox: workplace.sandbox,
    shellVariables: workplace.variables,
    model: models.get,
    during: (state, work) => transcript.during(state, work),
    remember: (key, value) => memo.remember(key, value),
    recall: (key) => memo.recall(key),
    completeTask: (result) => void (terminal.requested = { kind: "complete", result }),
    endSession(note) {
      sessions.checkNote(note);
      terminal.requested = { kind: "endSession", note };
    },
  };
  const builtins = new Map(options.builtins.map((make) => make(services)).map((builtin) => [builtin.name, builtin]));
  const names = [...builtins.keys()];
  const run = (call: BuiltinCall): Promise<BuiltinAnswer> => answerCall(builtins.get(call.name) as Builtin, call);
  const shell = await workplace.startShell({ builtins: { names, run }, restore: resumed?.shell });
  const unclosed = [...builtins.values()];
  const closeBuiltins = async (): Promise<void> => {
    await Promise.allSettled(unclosed.splice(0).map(async (builtin) => builtin.close?.()));
  };
  cleanups.add(() => shell.close(), closeBuiltins);

  const primary = await models.get(settings.shellModel);
  const dreamModel = await models.get(settings.dreamModel);
  const fallback = settings.fallbackModel === undefined ? undefined : await models.get(settings.fallbackModel);
  models.checkOptional();
  const mind = new Mind({ settings, primary, fallback, gate, masker, transcript, memo });
  const protection = await createProtection({
    settings,
    writable: workplace.writable,
    gate,
    model: models.get,
    inPlaceOf: (model) => mind.inPlaceOf(model),
    approve: options.approve,
  });
  const sessions = new Sessions({
    settings,
    dreamModel,
    mind,
    gate,
    transcript,
    workplace,
    shell,
    builtins: [...builtins.values()],
    task,
  });
  const terminal = new Terminal({
    username,
    shell,
    context: transcript.context,
    builtins: names,
    protection,
    cwd,
    doneWhen,
    confirmHold: () => lease.confirm(),
  });
  const operator = new Operator({ username, home, initialCommands, shell, terminal, transcript, mind, sessions });

  for (const warning of definition.warnings) notify(warning);
  if (resumed) {
    notify("Resuming the unfinished job; --fresh starts it anew.");
    await operator.closeOpenCalls();
    const moved = lease.movedFrom
      ? ` You have moved from a runner on ${lease.movedFrom}; your files may not have.`
      : "";
    const folder = place ? ` You are in ${shell.state.cwd}.` : "";
    await transcript.tell(
      `shell restarted with the runner: folder, exports and functions are kept, background jobs and secrets that you exported are not.${moved}${folder}`,
    );
  } else {
    await transcript.record([{ type: "job", ...job }]);
  }
  for (const builtin of builtins.values()) await builtin.start?.();
  return new Agent({
    definition,
    services,
    transcript,
    sessions,
    mind,
    operator,
    inbox,
    shell,
    budget,
    masker,
    stopped: stop.signal,
    closeBuiltins,
    close,
  });
}
