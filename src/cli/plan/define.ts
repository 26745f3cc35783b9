import { type Command, Option } from "commander";
import { UsageError } from "../../base/errors.js";
import { positiveNumber, wholeNumber } from "../arguments.js";

export interface PlanFlags {
  agent?: string;
  model?: string;
  yes?: boolean;
  dryRun?: boolean;
  from?: string;
  resume?: boolean;
  retry?: boolean;
  spendLimit?: number;
  maxSteps?: number;
  stepTimeout?: number;
}

/** In `naisys plan install it with apt -y`, the option may be part of the goal, and must not skip the question. */
function goalIn(words: string[]): string {
  const goal = words.join(" ");
  if (words.length > 1 && process.argv.slice(-words.length).join(" ") !== goal) {
    throw new UsageError("An option stands in or after the goal. Put the goal in quotes, or the options before it.");
  }
  return goal;
}

export function definePlanCommand(program: Command): void {
  program
    .command("plan")
    .description("plan shell steps towards a goal, show them, and run them in this folder")
    .argument("[goal...]", "what to do; with --resume, a reply or a change of course")
    .option("--agent <file>", "use this agent's prompt, models, spend limit, variables, sandbox and protection")
    .option("--model <name>", "the model that plans")
    .option("-y, --yes", "run without asking first; required with no terminal")
    .option("--dry-run", "print the plan as JSON, and run nothing")
    .option("--from <file>", "run the plan in this JSON file")
    .addOption(new Option("--resume", "continue this folder's unfinished plan").conflicts(["from", "dryRun"]))
    .option("--retry", "with --resume, run an interrupted step again without asking")
    .addOption(
      new Option("--spend-limit <dollars>", "most to spend on this plan (default: 1)")
        .argParser(positiveNumber)
        .conflicts("agent"),
    )
    .option("--max-steps <count>", "most steps in the plan (default: 100)", wholeNumber)
    .option("--step-timeout <seconds>", "when a running step is killed (default: 600)", positiveNumber)
    .action(async (words: string[], flags: PlanFlags) => {
      const { planCommand } = await import("./command.js");
      process.exitCode = await planCommand(goalIn(words), flags);
    });
}
