import type { Command } from "commander";

export function defineSetupCommands(program: Command): void {
  program
    .command("init")
    .description("write a commented agent file and a .env, never over existing ones")
    .argument("[name]", "the agent's username, which also names its file", "assistant")
    .action(async (name: string) => (await import("./init.js")).init(name));

  program
    .command("check")
    .description("validate agent files, without calling a model or running a command")
    .argument("<path>", "an agent file, or a folder of them")
    .option("--json", "print the resolved settings, with secrets masked")
    .action(async (path: string, options: { json?: boolean }) => (await import("./check.js")).check(path, options));

  program
    .command("models")
    .description("list models with their prices, and which can be reached")
    .option("--json", "print the list as JSON")
    .action(async (options: { json?: boolean }) => (await import("./models.js")).models(options));
}
