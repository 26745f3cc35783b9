import { isWithin } from "../config/files.js";
import type { ShellState } from "../shell/types.js";
import type { Context } from "./context.js";
import type { AgentStore, PrivateEvent } from "./events.js";

export type Job = Omit<Extract<PrivateEvent, { type: "job" }>, "type">;

export interface Resumed {
  shell?: ShellState;
  memo: Record<string, unknown>;
}

/**
 * If the journal ends in this same job, unfinished, rebuilds its context and gives the rest of its state.
 * With `newPlace` the job may have had other paths, so the shell keeps its folder only if that is in this place.
 */
export async function resumeJob(
  { journal }: AgentStore,
  username: string,
  job: Job,
  context: Context,
  newPlace?: { cwd: string; home: string },
): Promise<Resumed | undefined> {
  const last = await journal.last(username, "job");
  if (!last || last.event.task !== job.task) return;
  if (!newPlace && (last.event.file !== job.file || last.event.cwd !== job.cwd)) return;
  const [session, reply, result, shell, memo] = await Promise.all([
    journal.last(username, "session"),
    journal.last(username, "reply"),
    journal.last(username, "finished"),
    journal.last(username, "shell"),
    journal.last(username, "memo"),
  ]);
  if (!session || session.seq < last.seq) return;
  if (result && result.seq > Math.max(last.seq, reply?.seq ?? 0)) return;

  for (const { event } of await journal.read(username, { after: session.seq - 1 })) context.apply(event);
  const state = shell && shell.seq > last.seq ? shell.event.state : undefined;
  const astray = state && newPlace && ![newPlace.cwd, newPlace.home].some((folder) => isWithin(folder, state.cwd));
  return {
    shell: astray ? { ...state, cwd: newPlace.cwd } : state,
    memo: memo && memo.seq > last.seq ? memo.event.values : {},
  };
}
