import type { BuiltinFactory } from "../agent/builtin.js";

/** The commands that act outside the runner, and so must obey the agent's sandbox. */
export const REACHING_COMMANDS: BuiltinFactory[] = [];
