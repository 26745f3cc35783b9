import type { Command } from "commander";

export function defineHostCommands(_program: Command): void {}
