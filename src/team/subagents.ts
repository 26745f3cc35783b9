import { existsSync, rmSync } from "node:fs";
import { type Agent, endingOf } from "../agent/agent.js";
import type { AgentServices } from "../agent/builtin.js";
import type { Ending, EndStatus } from "../agent/events.js";
import { profileOf } from "../agent/parts.js";
import { workingFolder } from "../agent/workplace.js";
import { homeFolder } from "../config/files.js";
import { NaisysError } from "../base/errors.js";
import { fill, oneLine } from "../base/text.js";
import { Queue } from "../base/time.js";
import { sameUser } from "../commands/llmail/directory.js";
import type { AgentSettings } from "../config/types.js";
import type { AgentProfile } from "../store/types.js";
import SUBAGENT_PROMPT from "./subagent-prompt.md";

/** The whole list is journalled at each change, so a child's title and task are kept in its profile. */
export interface Child {
  id: number;
  username: string;
  state: "running" | EndStatus;
  /** Its journal's length when it was last started, and when it was last flushed. */
  startSeq: number;
  flushedSeq: number;
}

/** The descendants of one top agent that are running or starting, by name in lower case. */
export type Family = Set<string>;

export type StartChild = (settings: AgentSettings, task?: string) => Promise<Agent>;

/** One agent's own subagents. The list is part of its job, so they resume when it does. */
export class Subagents {
  private readonly runs = new Map<number, { stop: AbortController; ended: Promise<void> }>();
  private readonly queue = new Queue();
  private closed = false;

  constructor(
    private readonly lead: AgentServices,
    private readonly family: Family,
    private readonly startChild: StartChild,
  ) {}

  get children(): Child[] {
    return (this.lead.recall("subagents") as Child[] | undefined) ?? [];
  }

  create(title: string, task: string): Promise<Child> {
    return this.inTurn(async () => {
      const { store, environment, masker, settings } = this.lead;
      const before = this.children;
      const username = await this.claimName(masker.mask(title));
      const home = homeFolder(username, environment);
      const hadHome = existsSync(home);
      const id = (before.at(-1)?.id ?? 0) + 1;
      const child: Child = { id, username, state: "running", startSeq: 0, flushedSeq: 0 };
      const profile = profileOf(
        { ...settings, username, title: oneLine(masker.mask(title), 80) },
        { lead: settings.username, task },
      );
      try {
        await store.agents.register([masker.maskData(profile)]);
        await this.lead.remember("subagents", [...before, child]);
        await this.launch(child);
        return child;
      } catch (error) {
        this.release(username);
        await this.lead.remember("subagents", before);
        await store.agents.remove(username);
        if (!hadHome) rmSync(home, { recursive: true, force: true });
        throw error;
      }
    });
  }

  /** One that was stopped goes on where it was. One that completed, or has a new task, starts anew. */
  start(child: Child, task?: string): Promise<void> {
    return this.inTurn(async () => {
      if (this.family.has(child.username.toLowerCase())) throw new NaisysError(`${child.username} is already running.`);
      await this.runs.get(child.id)?.ended;
      const before = this.current(child);
      const startSeq = await this.journalLength(child.username);
      this.claim(child.username);
      try {
        await this.update(child, { state: "running", startSeq });
        await this.launch(child, task);
      } catch (error) {
        this.release(child.username);
        await this.update(child, before);
        throw error;
      }
    });
  }

  stop(child: Child): Promise<void> {
    return this.inTurn(async () => {
      const run = this.runs.get(child.id);
      if (!run) throw new NaisysError(`${child.username} is not running.`);
      run.stop.abort();
      await run.ended;
      if (this.current(child).state === "running") await this.update(child, { state: "stopped" });
    });
  }

  /** Starts again those that were running when the lead last stopped. */
  async resume(): Promise<void> {
    for (const child of this.children.filter(({ state }) => state === "running")) {
      const last = await this.lead.store.journal.last(child.username, "result");
      try {
        await this.profile(child);
        if (last && last.seq > child.startSeq && last.event.status === "completed") {
          await this.report(child, last.event, last.time);
        } else {
          this.claim(child.username);
          await this.launch(child);
        }
      } catch (error) {
        this.release(child.username);
        await this.report(child, endingOf(error));
      }
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.queue.drained();
    for (const { stop } of this.runs.values()) stop.abort();
    await Promise.all([...this.runs.values()].map(({ ended }) => ended));
  }

  update({ id }: Child, change: Partial<Child>): Promise<void> {
    const children = this.children.map((child) => (child.id === id ? { ...child, ...change } : child));
    return this.lead.remember("subagents", children);
  }

  private current(child: Child): Child {
    return this.children.find(({ id }) => id === child.id) ?? child;
  }

  /** Commands in the background may call at once, and ids must not repeat. */
  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.queue.add(() => {
      if (this.closed) throw new NaisysError("the agent is ending.");
      return work();
    });
  }

  private claim(username: string): void {
    const { subagentMax } = this.lead.settings;
    if (this.family.size >= subagentMax) {
      throw new NaisysError(
        `subagentMax is ${subagentMax}, and the team has as many running. Do it yourself, or wait for or stop one of yours.`,
      );
    }
    this.family.add(username.toLowerCase());
  }

  private release(username: string): void {
    this.family.delete(username.toLowerCase());
  }

  /** A name that no agent has had, so a child inherits nobody's mail, home or job. */
  private async claimName(title: string): Promise<string> {
    const letters = title.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    const role =
      letters
        .match(/[a-z0-9]+/g)
        ?.join("-")
        .slice(0, 24)
        .replace(/-$/, "") ?? "sub";
    const stem = `${this.lead.budget.account.name}-${role}`;
    for (let n = 1; ; n++) {
      const name = n === 1 ? stem : `${stem}-${n}`;
      if ((await this.lead.store.agents.get(name)) || this.family.has(name.toLowerCase())) continue;
      this.claim(name);
      return name;
    }
  }

  private async profile({ username }: Child): Promise<AgentProfile> {
    const profile = await this.lead.store.agents.get(username);
    if (profile && sameUser(profile.lead, this.lead.settings.username)) return profile;
    throw new NaisysError(`another agent has taken the name ${username}. Create a new subagent.`);
  }

  private async journalLength(username: string): Promise<number> {
    return (await this.lead.store.journal.read(username, { newest: true, limit: 1 }))[0]?.seq ?? 0;
  }

  /** A child has its lead's settings, so never more rights. */
  private async launch(child: Child, newTask?: string): Promise<void> {
    const { settings, environment } = this.lead;
    const { username, title, task } = await this.profile(child);
    const own = { username, title, agentPrompt: fill(SUBAGENT_PROMPT, { lead: settings.username }) };
    const inherited = {
      ...settings,
      workingDirectory: workingFolder(settings, environment),
      initialCommands: [],
      doneWhen: undefined,
    };
    const agent = await this.startChild({ ...inherited, ...own }, newTask ?? task);

    const stop = new AbortController();
    const supervise = async (): Promise<void> => {
      const ending = await agent.run({ signal: stop.signal }).catch(endingOf);
      this.release(username);
      // Before it closes, or its lead would seem to wait for mail that nobody can send.
      if (ending.status !== "stopped" || !stop.signal.aborted) await this.report(child, ending).catch(() => {});
      await agent.parts.close().catch(() => {});
      this.runs.delete(child.id);
    };
    this.runs.set(child.id, { stop, ended: supervise() });
  }

  /** `endedAt` is given after a crash, when the mail may have gone already. */
  private async report(child: Child, { status, result }: Ending, endedAt?: number): Promise<void> {
    const { store, settings, masker } = this.lead;
    const subject = `Subagent ${child.id} ${status === "completed" ? status : `ended: ${status}`}`;
    const [latest] =
      endedAt === undefined ? [] : await store.mail.find({ user: child.username, words: [subject], limit: 1 });
    if (!latest || latest.time < (endedAt ?? 0)) {
      await store.mail.send({ from: child.username, to: [settings.username], subject, body: masker.mask(result) });
    }
    await this.update(child, { state: status });
  }
}
