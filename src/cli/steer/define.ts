import type { Command } from "commander";

export function defineSteeringCommands(_program: Command): void {}
