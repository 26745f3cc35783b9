import { type Command, InvalidArgumentError, Option } from "commander";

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

const positive =
  (isKind: (value: number) => boolean, kind: string) =>
  (text: string): number => {
    if (isKind(Number(text)) && Number(text) > 0) return Number(text);
    throw new InvalidArgumentError(`It must be a ${kind} above 0.`);
  };

export function definePlanCommand(program: Command): void {
  const amount = positive(Number.isFinite, "number");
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
        .argParser(amount)
        .conflicts("agent"),
    )
    .option("--max-steps <count>", "most steps in the plan (default: 100)", positive(Number.isInteger, "whole number"))
    .option("--step-timeout <seconds>", "when a running step is killed (default: 600)", amount)
    .action(async (words: string[], flags: PlanFlags) => {
      const { planCommand } = await import("./command.js");
      process.exitCode = await planCommand(words.join(" "), flags);
    });
}
