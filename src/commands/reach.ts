import type { BuiltinFactory } from "../agent/builtin.js";
import { genimg } from "./genimg.js";
import { llmynx } from "./llmynx/command.js";
import { mcp } from "./mcp/command.js";

/** The commands that act outside the runner, and so must obey the agent's sandbox. */
export const REACHING_COMMANDS: BuiltinFactory[] = [llmynx, genimg, mcp];
