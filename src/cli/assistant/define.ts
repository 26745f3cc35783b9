import { type Command, Option } from "commander";
import type { AskOptions } from "./ask.js";
import type { ShellInitOptions } from "./shell-init.js";

export function defineAssistantCommands(program: Command): void {
  program
    .command("ask")
    .description("ask about this terminal, or with no question, about its last failure")
    .argument("[question...]", "piped input joins it")
    .option("--deep", "let the model gather facts with read-only workers first")
    .option("--continue", "follow up on the last answer in this terminal")
    .option("--model <model>", "default: NAISYS_ASK_MODEL, else a model on your own machines")
    .option("--show-context", "print what would be sent, and send nothing")
    .addOption(new Option("--offer", "first offer Quick, Deep or No; exit 127 for No").hideHelp())
    // A question may hold options of the command that it is about, as in `what does tar -xzf do`.
    .allowUnknownOption()
    .helpOption("--help")
    .action(async (words: string[], options: AskOptions) => (await import("./ask.js")).ask(words, options));

  program
    .command("shell-init")
    .description("print the hooks that let `naisys ask` know your commands")
    .argument("[shell]", "bash, zsh or fish; default: $SHELL")
    .addOption(new Option("--install", "load them in every new shell").conflicts("uninstall"))
    .option("--uninstall", "stop loading them")
    .action(async (shell: string | undefined, options: ShellInitOptions) =>
      (await import("./shell-init.js")).shellInit(shell, options),
    );

  program
    .command("shell")
    .description("start your shell so that `naisys ask` sees its output without tmux")
    .argument("[shell]", "bash, zsh or fish, or a path to one; default: $SHELL")
    .action(async (shell: string | undefined) => (await import("./shell.js")).recordedShell(shell));
}
