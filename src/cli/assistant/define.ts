import type { Command } from "commander";

export function defineAssistantCommands(_program: Command): void {}
