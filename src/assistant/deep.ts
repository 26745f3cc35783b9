import { NaisysError } from "../base/errors.js";
import { fill, withoutReasoning } from "../base/text.js";
import { Agent } from "../plan/agent.js";
import { describeTools } from "../plan/describe.js";
import { Executor } from "../plan/executor.js";
import { parsePlan } from "../plan/parse.js";
import { Planner } from "../plan/planner.js";
import type { Plan, RunContext } from "../plan/types.js";
import type { Inquiry } from "./inquiry.js";
import GATHER from "./prompts/gather.md";
import { type Answer, type Consult, type Mode, type Prompt, promptFor } from "./quick.js";
import { toolOf, type WorkerSurroundings } from "./workers/tools.js";
import { loadWorkers } from "./workers/worker.js";

const ROUNDS_MAX = 3;
const WORKERS_PER_ROUND = 8;
/** Replies that cannot be read count here, as well as further rounds. */
const REPAIR_MAX = ROUNDS_MAX + 1;
/** An answer may hold JSON or a numbered list too, so only these are read as plans. */
const PLAN = /\{\s*["']steps["']\s*:[^]*["']tool["']|^(```\w*\s*)?[[{\s]+["'](steps|answer|tool|id)["']\s*:/;
const MAY_BE_PLAN = /^\s*(\{|\[\s*(\{|$)|```json)|"steps"/m;

export interface DeepOptions extends Omit<WorkerSurroundings, "masker" | "usersWords"> {
  findingsTokenMax: number;
  signal: AbortSignal;
}

type Turn = (run: RunContext, rejection?: string) => Promise<Plan>;

/** The same turn both opens a round and closes it, so one round costs two calls. */
function chainsTaking(turn: Turn): { planner: Planner; executor: Executor } {
  return {
    planner: Object.assign(new Planner(), { plan: turn }),
    executor: Object.assign(new Executor(), { conclude: turn }),
  };
}

export async function deepMode(inquiry: Inquiry, options: DeepOptions): Promise<Mode> {
  const { masker, usersWords } = inquiry;
  const tools = Array.from(await loadWorkers(), ([name, worker]) =>
    toolOf(name, worker, { ...options, masker, usersWords }),
  );
  const workers = await describeTools(tools);

  const promptAfter = (rounds: number, context: string): Prompt => {
    const advice = rounds
      ? "If the findings are enough, answer now, with no JSON."
      : "Use them unless no fact could help.";
    return promptFor(
      inquiry,
      context,
      rounds < ROUNDS_MAX ? fill(GATHER, { workers, advice }) : "Answer now from the findings.",
    );
  };

  const answer = async (consult: Consult): Promise<Answer> => {
    let rounds = 0;
    let last = { context: inquiry.context, cutOff: false };
    const turn: Turn = async (run, rejection) => {
      const findings = rounds ? masker.mask(run.describe()) : "";
      const context = [inquiry.context, findings, rejection].filter(Boolean).join("\n\n");
      const { message, stop } = await consult(
        promptAfter(rounds, context),
        (reply) => !MAY_BE_PLAN.test(withoutReasoning(reply)),
      );
      last = { context, cutOff: stop === "length" };
      const text = withoutReasoning(message.text);
      const plan = PLAN.test(text) ? parsePlan(text) : { answer: text };
      if ("answer" in plan) return plan;
      if (rounds++ === ROUNDS_MAX) {
        throw new NaisysError(
          `The model gave no answer after ${ROUNDS_MAX} rounds of workers. Ask something narrower.`,
        );
      }
      // A step that lacks either would cost a model call of its own. This way its fault is reported with the findings.
      return { steps: plan.steps.slice(0, WORKERS_PER_ROUND).map((step) => ({ tool: step.text, input: {}, ...step })) };
    };
    const agent = new Agent({
      ...chainsTaking(turn),
      tools,
      onFailure: "report",
      repairMax: REPAIR_MAX,
      parallelMax: WORKERS_PER_ROUND,
      resultTokenMax: options.findingsTokenMax,
    });
    const { status, message, error } = await agent.run("gather facts for the question", {}, { signal: options.signal });
    if (status !== "completed") throw error;
    return { ...last, text: message };
  };

  return { firstPrompt: promptAfter(0, inquiry.context), answer };
}
