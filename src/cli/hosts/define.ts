import { type Command, InvalidArgumentError } from "commander";
import { wholeNumber } from "../arguments.js";

export interface DeployFlags {
  task?: string;
  fresh?: boolean;
}

export interface WorkerFlags {
  slots: number;
  label?: string[];
}

function moreLabels(text: string, before: string[] = []): string[] {
  const labels = text.split(",").map((label) => label.trim());
  if (labels.includes("")) throw new InvalidArgumentError("Give a name, such as gpu.");
  return [...before, ...labels];
}

export function defineHostCommands(program: Command): void {
  program
    .command("deploy")
    .description("store agents in PostgreSQL for workers to run, or update them")
    .argument("<agent>", "an agent file, or a folder of them")
    .option("--task <text>", "what to do, besides the agent's prompt; - reads standard input")
    .option("--fresh", "start the job anew, though it could be resumed or is done")
    .action(async (target: string, flags: DeployFlags) => (await import("./deploy.js")).deployTarget(target, flags));

  program
    .command("worker")
    .description("run deployed agents on this host")
    .option("--slots <count>", "the most agents at once, not counting subagents", wholeNumber, 100)
    .option("--label <name>", "also take agents whose hosts lists this; may be repeated", moreLabels)
    .action(async (flags: WorkerFlags) => (await import("./worker.js")).worker(flags));

  program
    .command("copy-database")
    .description("copy this SQLite installation into the empty PostgreSQL database at NAISYS_DATABASE_URL")
    .action(async () => (await import("./copy.js")).copyDatabase());
}
