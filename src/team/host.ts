import type { Agent } from "../agent/agent.js";
import type { AgentServices, Builtin } from "../agent/builtin.js";
import type { AgentEvent, AgentStore } from "../agent/events.js";
import type { AgentOptions } from "../agent/parts.js";
import type { Protection } from "../agent/protection.js";
import { startAgent } from "../agent/start.js";
import { htmlLogFolder } from "../agent/workplace.js";
import { comment } from "../commands/comment.js";
import { completetask } from "../commands/completetask.js";
import { endsession } from "../commands/endsession.js";
import { genimg } from "../commands/genimg.js";
import { llmail } from "../commands/llmail/llmail.js";
import { llmynx } from "../commands/llmynx/command.js";
import { mcp } from "../commands/mcp/command.js";
import { pause } from "../commands/pause.js";
import type { AgentDefinition, Environment } from "../config/types.js";
import { HtmlLogs } from "../report/html/logs.js";
import { MailWaits } from "./mail-waits.js";
import { subagentCommand } from "./subagent-command.js";
import { type Family, Subagents } from "./subagents.js";

export interface HostOptions {
  environment: Environment;
  store: AgentStore;
  /** Hears every agent of this host, subagents too. */
  onEvent: (event: AgentEvent) => void;
  approve?: Protection;
  /** Called when all agents wait for mail and each has been told so. */
  onDeadlock?: () => void;
}

export type StartOptions = Pick<AgentOptions, "task" | "fresh" | "team" | "takeOver">;

/** Starts the agents of one process, each with every built-in command. */
export class Host {
  private readonly waits: MailWaits;
  private readonly logs: HtmlLogs;

  constructor(private readonly options: HostOptions) {
    this.waits = new MailWaits(options.onDeadlock);
    this.logs = new HtmlLogs(htmlLogFolder(options.environment), (text, { agent, time }) =>
      options.onEvent({ type: "notice", level: "error", text, agent, time }),
    );
  }

  start(definition: AgentDefinition, options: StartOptions = {}): Promise<Agent> {
    return this.startInFamily(definition, options, new Set(), 0);
  }

  private async startInFamily(
    definition: AgentDefinition,
    options: StartOptions & Pick<AgentOptions, "lead">,
    family: Family,
    depth: number,
  ): Promise<Agent> {
    const { environment, store, approve } = this.options;
    const { waits } = this;
    const { username } = definition.settings;
    const mail = (agent: AgentServices): Builtin =>
      llmail(agent, (signal) => waits.watch(username, agent.inbox, signal));
    const subagent = (agent: AgentServices): Builtin => {
      const forChild = { team: options.team, takeOver: options.takeOver, lead: { username, budget: agent.budget } };
      const subagents = new Subagents(agent, family, (settings, task) =>
        this.startInFamily({ ...definition, settings, warnings: [] }, { ...forChild, task }, family, depth + 1),
      );
      return subagentCommand(agent, subagents, depth);
    };
    const builtins = [comment, endsession, completetask, pause, mail, subagent, llmynx, genimg, mcp];
    const log = this.logs.writerFor(username);
    const onEvent = (event: AgentEvent): void => {
      log(event);
      waits.hear(event);
      this.options.onEvent(options.lead ? { ...event, lead: options.lead.username } : event);
    };
    const onClose = (): void => {
      this.logs.flush();
      waits.ended(username);
    };
    // A worker cannot tell that no mail is coming, since agents elsewhere may write.
    if (!options.takeOver) waits.started(username);
    const agent = await startAgent({ ...options, definition, environment, store, approve, builtins, onEvent, onClose });
    // Its state is still how its last run ended. A store that cannot be written fails its next commit.
    await agent.parts.transcript.enter("thinking").catch(() => {});
    return agent;
  }
}
