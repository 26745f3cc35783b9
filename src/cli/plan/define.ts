import type { Command } from "commander";

export function definePlanCommand(_program: Command): void {}
