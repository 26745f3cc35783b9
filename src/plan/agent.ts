import { UsageError } from "../base/errors.js";
import type { Model } from "../model/types.js";
import { runPlan } from "./engine.js";
import { Executor } from "./executor.js";
import { readMemory, takePrompt } from "./memory.js";
import { Planner } from "./planner.js";
import { PromptTemplate } from "./prompt-template.js";
import { Session } from "./session.js";
import { type AgentOptions, type RunOptions, type Settings, settle } from "./settings.js";
import type { StructuredTool } from "./tool.js";
import type { AgentResponse, Memory } from "./types.js";

/** Plans and executes. It keeps nothing of a run, so any number can share it. */
export class Agent {
  private readonly settings: Settings;
  private readonly models = new Map<string, Promise<Model>>();

  constructor(options: AgentOptions = {}) {
    this.settings = settle(options);
  }

  /** With no tools, it has Conversation and Ask User. */
  static getDefault(tools?: readonly StructuredTool[], options: AgentOptions = {}): Agent {
    return new this({ ...options, tools: tools ?? options.tools });
  }

  static getDefaultPlanner(tools?: readonly StructuredTool[]): Planner {
    return new Planner({ tools });
  }

  static getDefaultExecutor(tools?: readonly StructuredTool[]): Executor {
    return new Executor({ tools });
  }

  /**
   * Unfinished memory resumes, with the prompt as the reply to what was asked. Finished memory starts a new plan that
   * remembers the conversation. It rejects only when the prompt or the memory cannot be used.
   */
  async run(
    prompt: string | PromptTemplate,
    memory?: Memory | Record<string, never> | null,
    options: RunOptions = {},
  ): Promise<AgentResponse> {
    const text: unknown = prompt instanceof PromptTemplate ? prompt.format() : prompt;
    if (typeof text !== "string") throw new UsageError("The prompt must be a string or a PromptTemplate.");
    const start = takePrompt(readMemory(memory), text);
    const session: Session = new Session(this.settings, start, options, (model) => this.resolve(model, session));
    return runPlan(session, options.plan);
  }

  private resolve(name: string | Model, session: Session): Promise<Model> {
    if (typeof name !== "string") return Promise.resolve(name);
    const { variables, modelPrices: prices, resultTokenMax, replyTokenMax } = this.settings;
    // The results, with half as much again for the tools, the steps and the conversation.
    const contextTokens = Math.ceil(resultTokenMax * 1.5) + replyTokenMax;
    const model =
      this.models.get(name) ??
      import("../model/resolve.js").then(({ resolveModel }) =>
        resolveModel(name, { variables, prices, contextTokens, onNotice: (text) => session.notice(text) }),
      );
    this.models.set(name, model);
    // A failure is not kept: the server may be up by the next run.
    model.catch(() => this.models.delete(name));
    return model;
  }
}
