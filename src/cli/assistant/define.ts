import { type Command, Option } from "commander";
import type { AskOptions } from "./ask.js";
import type { ShellInitOptions } from "./shell-init.js";

/** Hands `command` the options that end a question, as in `why is it slow --deep`. Those within it are its words. */
function withoutOwnOptions(words: string[], command: Command): string[] {
  const optionAt = (index: number): Option | undefined =>
    command.options.find(({ long, hidden }) => !hidden && index > 0 && long === words[index]?.split("=")[0]);
  let end = words.length;
  for (;;) {
    if (optionAt(end - 2)?.required && !words[end - 2]?.includes("=")) end -= 2;
    else if (optionAt(end - 1)) end -= 1;
    else break;
  }
  command.parseOptions(words.slice(end));
  // Wherever it stands, nothing is sent.
  if (words.includes("--show-context")) command.setOptionValue("showContext", true);
  return words.slice(0, end);
}

export function defineAssistantCommands(program: Command): void {
  program
    .enablePositionalOptions()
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
    .passThroughOptions()
    .helpOption("--help")
    .action(async (words: string[], _options: AskOptions, command: Command) => {
      const question = withoutOwnOptions(words, command);
      await (await import("./ask.js")).ask(question, command.opts());
    });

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
