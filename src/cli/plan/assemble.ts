// Builds the engine of `naisys plan` from an agent's settings.
import { join } from "node:path";
import type { Gate } from "../../agent/gate.js";
import { Models } from "../../agent/models.js";
import { createProtection, type Protection } from "../../agent/protection.js";
import type { Workplace } from "../../agent/workplace.js";
import { listFolder } from "../../assistant/inspect/folder.js";
import { describeSystem } from "../../assistant/inspect/system.js";
import { messageOf } from "../../base/errors.js";
import { fill } from "../../base/text.js";
import { defineAgent, loadAgentFile } from "../../config/agent-file.js";
import type { AgentDefinition, Environment } from "../../config/types.js";
import { Agent } from "../../plan/agent.js";
import type { Chain } from "../../plan/chain.js";
import { AskUser } from "../../plan/default-tools.js";
import { Executor } from "../../plan/executor.js";
import { Planner } from "../../plan/planner.js";
import { PromptTemplate } from "../../plan/prompt-template.js";
import WORKPLACE from "../../plan/prompts/workplace.md";
import { Reviewer } from "../../plan/reviewer.js";
import type { ShellStarter } from "../../plan/shell/pool.js";
import { CommandRunner, type RunnerOptions } from "../../plan/shell/runner.js";
import { ReplanTool, ShellTool } from "../../plan/shell/tools.js";
import { startShell } from "../../shell/shell.js";
import type { ShellState } from "../../shell/types.js";
import type { Questions } from "./questions.js";
import type { LastingFlags } from "./saved.js";

const DEFAULT_SPEND_LIMIT_DOLLARS = 1;
const DEFAULT_STEP_TIMEOUT_SECONDS = 600;
const ENTRIES_SHOWN = 40;

export function planAgent({ agent, model, spendLimit }: LastingFlags, environment: Environment): AgentDefinition {
  const overrides = { workingDirectory: environment.cwd, ...(model !== undefined && { shellModel: model }) };
  if (agent !== undefined) return loadAgentFile(agent, environment, overrides);
  const agentPrompt = "You work in the user's own shell.";
  return defineAgent(
    { username: "plan", agentPrompt, spendLimitDollars: spendLimit ?? DEFAULT_SPEND_LIMIT_DOLLARS },
    environment,
    overrides,
  );
}

export interface Parts {
  definition: AgentDefinition;
  environment: Environment;
  workplace: Workplace;
  flags: LastingFlags;
  gate: Gate;
  /** Absent with no terminal. */
  questions?: Questions;
  restore?: ShellState;
  dryRun: boolean;
  notify: (text: string) => void;
}

export async function assemble(parts: Parts): Promise<{ agent: Agent; runner: CommandRunner }> {
  const { definition, environment, workplace, flags, gate, questions } = parts;
  const { settings } = definition;
  const models = new Models(definition, environment, parts.notify);
  const model = await models.get(settings.shellModel);
  const approve = questions && approveAt(questions);
  const runner = new CommandRunner({
    username: settings.username,
    cwd: workplace.cwd,
    masker: workplace.masker,
    startShell: shellStarter(parts),
    restore: parts.restore,
    stepTimeoutSeconds: flags.stepTimeout ?? DEFAULT_STEP_TIMEOUT_SECONDS,
    protection: parts.dryRun
      ? undefined
      : await createProtection({ settings, writable: workplace.writable, gate, model: models.get, approve }),
    askInput: questions && inputAt(questions),
  });
  const situation = await describeWorkplace(parts);
  const situated = ({ prompt }: Chain<unknown>): { prompt: PromptTemplate } => ({
    prompt: new PromptTemplate(`{situation}\n${prompt.template}`, { situation }),
  });
  const agent = new Agent({
    tools: [new ShellTool(runner), new AskUser(), new ReplanTool()],
    planner: new Planner(situated(new Planner())),
    executor: new Executor({
      ...situated(new Executor()),
      summaryPrompt: `${settings.agentPrompt}\n\n${new Executor().summaryPrompt}`,
    }),
    reviewer: new Reviewer(situated(new Reviewer())),
    model,
    fallbackModel: settings.fallbackModel === undefined ? undefined : await models.get(settings.fallbackModel),
    gate,
    stepMax: flags.maxSteps,
    reasoningEffort: settings.reasoningEffort,
    replyTokenMax: settings.replyTokenMax,
    resultTokenMax: Math.ceil(settings.tokenMax / 2),
  });
  return { agent, runner };
}

function shellStarter({ definition, environment, workplace }: Parts): ShellStarter {
  const { username, outputTokenMax, commandTimeoutSeconds } = definition.settings;
  // With no agent file this is the user's own work, so `~` is their home.
  const home = definition.file ? workplace.home : environment.userHome;
  let count = 0;
  return (options) => {
    // A shell empties its spill folder, so it cannot share the one of the agent, which may be running.
    const spillFolder = join(environment.dataFolder, "output", `.plan-${process.pid}-${++count}`);
    return startShell({ ...workplace, home, username, spillFolder, outputTokenMax, commandTimeoutSeconds, ...options });
  };
}

async function describeWorkplace({ definition, workplace: { cwd }, questions, dryRun }: Parts): Promise<string> {
  const [system, entries] = await Promise.all([describeSystem(), listFolder(cwd, ENTRIES_SHOWN).catch(messageOf)]);
  const text = fill(WORKPLACE, { role: definition.settings.agentPrompt.trim(), system, cwd, entries });
  return questions || dryRun ? text : `${text}Nobody is there to answer questions.\n`;
}

function approveAt(questions: Questions): Protection {
  return async ({ command, cwd }) =>
    (await questions.confirm("Allow this command?", `In ${cwd}:\n$ ${command}`))
      ? { allowed: true }
      : { allowed: false, reason: "the user declined it" };
}

function inputAt(questions: Questions): RunnerOptions["askInput"] {
  return ({ step, output, hidden }) =>
    questions.ask(`Step ${step.id} is waiting for input. Type a line for it, or Ctrl-D to fail it.\n${output}`.trim(), {
      secret: hidden,
    });
}
