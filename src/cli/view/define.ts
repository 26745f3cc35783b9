import type { Command } from "commander";
import { wholeNumber } from "../arguments.js";

export function defineViewCommands(program: Command): void {
  program
    .command("status")
    .description("each agent's state, task, tokens, spend and last command")
    .option("--json", "print it as JSON")
    .action(async (flags: { json?: boolean }) => (await import("./status.js")).status(flags));

  program
    .command("cost [agent]")
    .description("spend by agent, model and purpose")
    .option("--json", "print it as JSON")
    .action(async (agent: string | undefined, flags: { json?: boolean }) =>
      (await import("./cost.js")).cost(agent, flags),
    );

  program
    .command("logs [agent]")
    .description("the transcript of one agent, or of all")
    .option("-f, --follow", "go on printing as they work")
    .option("-n, --events <count>", "how many of the latest events to print", wholeNumber, 200)
    .option("--json", "print one event a line")
    .action(async (agent: string | undefined, flags: LogFlags) => (await import("./logs.js")).logs(agent, flags));

  program
    .command("web")
    .description("a live dashboard in the browser")
    .option("--port <number>", "the port on 127.0.0.1 (default: 6247, or any that is free)", wholeNumber)
    .action(async (flags: { port?: number }) => (await import("./web.js")).web(flags));
}

export interface LogFlags {
  follow?: boolean;
  events: number;
  json?: boolean;
}
