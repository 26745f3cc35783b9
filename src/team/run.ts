import { basename, dirname } from "node:path";
import type { Agent, RunLimits, RunResult } from "../agent/agent.js";
import type { AgentEvent, AgentStore } from "../agent/events.js";
import { type AgentOptions, profileOf } from "../agent/parts.js";
import { messageOf } from "../base/errors.js";
import { follow } from "../base/time.js";
import type { AgentDefinition } from "../config/types.js";
import { Host, type HostOptions, type StartOptions } from "./host.js";

export type RunOptions = Omit<HostOptions, "onDeadlock"> & RunLimits & Pick<StartOptions, "task" | "fresh">;

/** `refusal`: why a member could not be started, where that decided the result. */
export type TeamResult = RunResult & { refusal?: unknown };

async function runToEnd(agent: Agent, limits: RunLimits): Promise<RunResult> {
  try {
    return await agent.run(limits);
  } finally {
    await agent.parts.close();
  }
}

/** Runs one agent unattended. */
export async function runAlone(definition: AgentDefinition, options: RunOptions): Promise<RunResult> {
  const { task, fresh } = options;
  return runToEnd(await new Host(options).start(definition, { task, fresh }), options);
}

/** Registers the members of a folder, so that the first to start already sees the rest. */
export async function registerTeam(
  store: AgentStore,
  members: AgentDefinition[],
): Promise<NonNullable<AgentOptions["team"]>> {
  const files = members.flatMap(({ file }) => file ?? []);
  const name = dirname(files[0] ?? "");
  await store.agents.register(members.map(({ settings }) => profileOf(settings, { team: name })));
  return { name, files };
}

/** Runs the members of a folder in this process until all have ended, or those that are left only wait for mail. */
export async function runTeam(members: AgentDefinition[], options: RunOptions): Promise<TeamResult> {
  const { task, fresh, store, onEvent } = options;
  const team = await registerTeam(store, members);
  const stop = new AbortController();
  const signal = follow(options.signal, stop);
  let deadlocked = false;
  const onDeadlock = (): void => {
    deadlocked = true;
    stop.abort();
  };
  const host = new Host({ ...options, onDeadlock });

  const runMember = async (member: AgentDefinition, starting: Promise<Agent>): Promise<TeamResult> => {
    try {
      return await runToEnd(await starting, { ...options, signal });
    } catch (refusal) {
      const result = { status: "failed" as const, result: messageOf(refusal), costDollars: 0, turns: 0 };
      onEvent(resultEvent(member.settings.username, result));
      return { ...result, refusal };
    }
  };
  const starts = members.map((member) => ({ member, starting: host.start(member, { task, fresh, team }) }));
  const results = await Promise.all(starts.map(({ member, starting }) => runMember(member, starting)));
  stop.abort();

  const whole = summarise(
    members.map(({ settings }) => settings.username),
    results,
    deadlocked,
  );
  const { refusal: _refusal, ...shown } = whole;
  onEvent(resultEvent(basename(team.name), shown));
  return whole;
}

function resultEvent(agent: string, result: RunResult): AgentEvent {
  return { type: "result", ...result, agent, time: new Date().toISOString() };
}

/** A failure gives the run its status. Members that were left waiting for mail do not, if another completed. */
function summarise(names: string[], results: TeamResult[], deadlocked: boolean): TeamResult {
  const failure = results.find(({ status }) => status !== "completed" && status !== "stopped");
  const completed = results.filter(({ status }) => status === "completed").length;
  const allDone = completed === results.length || (deadlocked && completed > 0);
  const lines = results.map(({ status, result }, i) => {
    const waiting = deadlocked && status === "stopped";
    return `${names[i]}: ${waiting ? "was still waiting for mail, with nobody left to send any" : result}`;
  });
  return {
    status: failure?.status ?? (allDone ? "completed" : deadlocked ? "stuck" : "stopped"),
    result: lines.join("\n"),
    costDollars: results.reduce((sum, { costDollars }) => sum + costDollars, 0),
    turns: results.reduce((sum, { turns }) => sum + turns, 0),
    refusal: failure?.refusal,
  };
}
