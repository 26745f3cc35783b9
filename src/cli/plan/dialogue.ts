import { NaisysError, UsageError } from "../../base/errors.js";
import type { Agent } from "../../plan/agent.js";
import { isOpen } from "../../plan/graph.js";
import { markInterrupted } from "../../plan/memory.js";
import type { RunOptions } from "../../plan/settings.js";
import type { AgentResponse, Memory, Plan, PlanEvent, StepRecord } from "../../plan/types.js";
import type { Checklist } from "./checklist.js";
import type { PlanFlags } from "./define.js";
import type { Questions } from "./questions.js";

const TITLES = { start: "Plan", repair: "Repaired plan", review: "Revised plan", more: "Extended plan" };

export interface DialogueOptions {
  agent: Agent;
  flags: PlanFlags;
  cwd: string;
  checklist: Checklist;
  questions?: Questions;
  signal: AbortSignal;
  /** Called each time the user has agreed to a plan. */
  onAgreed: () => void;
  onCheckpoint: (memory: Memory) => void;
}

/** Runs the engine to its end, with the user's word on each plan and question. */
export class Dialogue {
  constructor(private readonly options: DialogueOptions) {}

  start(goal: string, plan?: Plan): Promise<AgentResponse> {
    return this.converse(goal, undefined, plan);
  }

  async resume(memory: Memory, words: string): Promise<AgentResponse> {
    markInterrupted(memory.steps);
    this.options.checklist.print(`Goal: ${memory.goal}`);
    await this.propose("Unfinished plan", memory.steps ?? []);
    // With no reply given, an open question is put again.
    return this.converse(words, words ? memory : { ...memory, asking: undefined });
  }

  private async converse(prompt: string, memory?: Memory, plan?: Plan): Promise<AgentResponse> {
    const { agent, signal, onCheckpoint, checklist } = this.options;
    const options: RunOptions = { signal, onCheckpoint, callbacks: [(event) => this.hear(event)] };
    let response = await agent.run(prompt, memory, { ...options, plan });
    while (response.status === "needsResponse" || response.status === "needsApproval") {
      response = await agent.run(await this.reply(response), response.memory, options);
    }
    checklist.close(response.memory.steps);
    return response;
  }

  private async reply({ status, message, memory }: AgentResponse): Promise<string> {
    const { questions, flags, checklist } = this.options;
    const asked = memory.steps?.find((step) => step.id === memory.asking) as StepRecord;
    const isRetry = status === "needsApproval";
    const reply = isRetry && flags.retry ? "yes" : await questions?.ask(message);
    if (reply === undefined) {
      throw new UsageError(
        isRetry
          ? `Step ${asked.id} was interrupted, and may have partly run. Add --retry to run it again, or say what to do:\nnaisys plan --resume --yes "<what to do instead>"`
          : `The plan needs an answer: ${message}\nGive it with: naisys plan --resume --yes "<answer>"`,
      );
    }
    if (!isRetry) checklist.ended({ ...asked, state: "done" });
    return reply;
  }

  private async hear(event: PlanEvent): Promise<void> {
    const { checklist } = this.options;
    if (event.type === "notice") checklist.print(event.text);
    else if (event.type === "stepStart") checklist.started(event.step);
    else if (event.type === "stepResult") checklist.ended(event.step);
    else if (event.steps.length > 0) await this.propose(TITLES[event.reason], event.steps);
  }

  private async propose(title: string, steps: StepRecord[]): Promise<void> {
    const { checklist, questions, flags, cwd, onAgreed } = this.options;
    checklist.present(`${title}, in ${cwd}:`, steps);
    if (!flags.yes && steps.some(isOpen) && !(await questions?.confirm("Run it?")))
      throw new NaisysError("Stopped: the plan was declined.");
    onAgreed();
    checklist.track(steps);
  }
}
