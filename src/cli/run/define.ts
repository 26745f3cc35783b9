import type { Command } from "commander";
import { positiveNumber, wholeNumber } from "../arguments.js";

export interface JobFlags {
  task?: string;
  model?: string;
  cwd?: string;
  fresh?: boolean;
}

export interface RunFlags extends JobFlags {
  json?: boolean;
  maxTurns?: number;
  timeout?: number;
}

function withJobFlags(command: Command, taskHelp: string): Command {
  return command
    .option("--task <text>", taskHelp)
    .option("--model <name>", "in place of shellModel")
    .option("--cwd <folder>", "in place of workingDirectory")
    .option("--fresh", "start the job anew, though it could be resumed");
}

export function defineRunCommands(program: Command): void {
  withJobFlags(program.enablePositionalOptions(), "what to do, besides the agent's prompt")
    .usage("[options] <agent.yaml or folder>\n       naisys <command> [options]")
    .argument("[agent]", "an agent file to run at the console, or a folder of them to open in tmux")
    .action(async (target: string | undefined, flags: JobFlags) => {
      if (target === undefined) return program.help({ error: true });
      const { openTarget } = await import("../console/open.js");
      await openTarget(target, flags);
    });

  // They would be dropped unseen, and `naisys --model local plan` would pay a hosted model.
  program.hook("preSubcommand", (_, command) => {
    const [misplaced] = Object.keys(program.opts());
    if (misplaced) program.error(`error: --${misplaced} must come after the command, ${command.name()}.`);
  });

  withJobFlags(program.command("run"), "what to do, besides the agent's prompt; - reads standard input")
    .description("run unattended: progress goes to stderr, the result to stdout")
    .showHelpAfterError('Usage: naisys run <agent.yaml or folder> [--task "what to do"]. --help lists the rest.')
    .argument("<agent>", "an agent file, or a folder of them")
    .option("--json", "print one event a line")
    .option("--max-turns <count>", "stop after this many model turns", wholeNumber)
    .option("--timeout <seconds>", "stop after this long", positiveNumber)
    .action(async (target: string, flags: RunFlags) => (await import("./run.js")).run(target, flags));

  program
    .command("pane <socket> <index>", { hidden: true })
    .action(async (socket: string, index: string) =>
      (await import("../console/panes.js")).runPane(socket, Number(index)),
    );

  program.command("start", { hidden: true }).action(async () => (await import("../console/first-run.js")).firstRun());
}
