import type { BuiltinFactory } from "../agent/builtin.js";
import { textOf } from "./arguments.js";

const USAGE = "completetask '<result>'";

export const completetask: BuiltinFactory = (agent) => ({
  name: "completetask",
  summary: `${USAGE}: finish the job`,
  help: `${USAGE}
Ends the job, and with it your background jobs and subagents. The result is all that whoever gave you the job will read.
Without an argument, it is read from piped input.`,
  async run(call) {
    agent.completeTask(await textOf(call.args, call, USAGE));
    return "";
  },
});
