import type { Command } from "commander";

export function defineRunCommands(_program: Command): void {}
