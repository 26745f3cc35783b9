import { existsSync, rmSync } from "node:fs";
import { type Agent, endingOf } from "../agent/agent.js";
import type { AgentServices } from "../agent/builtin.js";
import type { Ending, EndStatus } from "../agent/events.js";
import { homeFolder, workingFolder } from "../agent/workplace.js";
import { NaisysError } from "../base/errors.js";
import { fill, oneLine } from "../base/text.js";
import type { AgentSettings } from "../config/types.js";
import SUBAGENT_PROMPT from "./subagent-prompt.md";

export interface Child {
  id: number;
  username: string;
  title: string;
  task: string;
  state: "running" | EndStatus;
  /** Its journal's length when it was last started, and when it was last flushed. */
  startSeq: number;
  flushedSeq: number;
}

/** What all descendants of one top agent share. */
export interface Family {
  /** Those that are running or starting, by name in lower case. */
  readonly running: Set<string>;
}

export type StartChild = (settings: AgentSettings, task: string) => Promise<Agent>;

/** One agent's own subagents. The list is part of its job, so they resume when it does. */
export class Subagents {
  private readonly runs = new Map<number, { stop: AbortController; ended: Promise<void> }>();
  private queue: Promise<unknown> = Promise.resolve();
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
      const { store, environment, masker } = this.lead;
      const before = this.children;
      const username = await this.claimName(title);
      const home = homeFolder(username, environment);
      const hadHome = existsSync(home);
      const id = (before.at(-1)?.id ?? 0) + 1;
      const names = masker.maskData({ title: oneLine(title, 80), task });
      const child: Child = { id, username, ...names, state: "running", startSeq: 0, flushedSeq: 0 };
      try {
        await this.save(child);
        await this.launch(child);
        return child;
      } catch (error) {
        this.family.running.delete(username.toLowerCase());
        await this.lead.remember("subagents", before);
        await store.agents.remove(username);
        if (!hadHome) rmSync(home, { recursive: true, force: true });
        throw error;
      }
    });
  }

  /** One that was stopped goes on where it was. One that completed, or has a new task, starts anew. */
  start(child: Child, task = child.task): Promise<void> {
    return this.inTurn(async () => {
      if (this.family.running.has(child.username.toLowerCase()))
        throw new NaisysError(`${child.username} is already running.`);
      await this.runs.get(child.id)?.ended;
      const startSeq = await this.journalLength(child.username);
      this.claim(child.username);
      const started: Child = { ...this.current(child), task: this.lead.masker.mask(task), state: "running", startSeq };
      await this.save(started);
      await this.launch(started).catch(async (error: unknown) => {
        await this.save(child);
        throw error;
      });
    });
  }

  stop(child: Child): Promise<void> {
    return this.inTurn(async () => {
      const run = this.runs.get(child.id);
      if (!run) throw new NaisysError(`${child.username} is not running.`);
      run.stop.abort();
      await run.ended;
      if (this.current(child).state === "running") await this.save({ ...this.current(child), state: "stopped" });
    });
  }

  /** Starts again those that were running when the lead last stopped. */
  async resume(): Promise<void> {
    for (const child of this.children.filter(({ state }) => state === "running")) {
      const last = await this.lead.store.journal.last(child.username, "result");
      try {
        if (last && last.seq > child.startSeq && last.event.status === "completed") {
          await this.report(child, last.event, last.time);
        } else {
          this.claim(child.username);
          await this.launch(child);
        }
      } catch (error) {
        await this.report(child, endingOf(error));
      }
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.queue;
    for (const { stop } of this.runs.values()) stop.abort();
    await Promise.all([...this.runs.values()].map(({ ended }) => ended));
  }

  save(child: Child): Promise<void> {
    const others = this.children.filter(({ id }) => id !== child.id);
    return this.lead.remember(
      "subagents",
      [...others, child].sort((a, b) => a.id - b.id),
    );
  }

  private current(child: Child): Child {
    return this.children.find(({ id }) => id === child.id) ?? child;
  }

  /** Commands in the background may call at once, and ids must not repeat. */
  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(() =>
      this.closed ? Promise.reject(new NaisysError("the agent is ending.")) : work(),
    );
    this.queue = result.catch(() => {});
    return result;
  }

  private claim(username: string): void {
    const { subagentMax } = this.lead.settings;
    if (this.family.running.size >= subagentMax) {
      throw new NaisysError(
        `subagentMax is ${subagentMax}, and the team has as many running. Do it yourself, or wait for or stop one of yours.`,
      );
    }
    this.family.running.add(username.toLowerCase());
  }

  /** A name that no agent has had, so a child inherits nobody's mail, home or job. */
  private async claimName(title: string): Promise<string> {
    const role =
      title
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join("-")
        .slice(0, 24) ?? "sub";
    const stem = `${this.lead.budget.account.name}-${role}`;
    for (let n = 1; ; n++) {
      const name = n === 1 ? stem : `${stem}-${n}`;
      if ((await this.lead.store.agents.get(name)) || this.family.running.has(name.toLowerCase())) continue;
      this.claim(name);
      return name;
    }
  }

  private async journalLength(username: string): Promise<number> {
    return (await this.lead.store.journal.read(username, { newest: true, limit: 1 }))[0]?.seq ?? 0;
  }

  /** A child has its lead's settings, so never more rights. */
  private async launch(child: Child): Promise<void> {
    const { settings, environment } = this.lead;
    const { username, title, task } = child;
    const own = { username, title, agentPrompt: fill(SUBAGENT_PROMPT, { lead: settings.username }) };
    const inherited = {
      ...settings,
      workingDirectory: workingFolder(settings, environment),
      initialCommands: [],
      doneWhen: undefined,
    };
    const release = (): void => void this.family.running.delete(username.toLowerCase());
    const agent = await this.startChild({ ...inherited, ...own }, task).catch((error: unknown) => {
      release();
      throw error;
    });

    const stop = new AbortController();
    const supervise = async (): Promise<void> => {
      const ending = await agent.run({ signal: stop.signal }).catch(endingOf);
      release();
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
    await this.save({ ...this.current(child), state: status });
  }
}
