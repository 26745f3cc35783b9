import type { BuiltinFactory } from "../agent/builtin.js";
import { textOf } from "./arguments.js";

const USAGE = "endsession '<note>'";

export const endsession: BuiltinFactory = (agent) => ({
  name: "endsession",
  summary: `${USAGE}: go on in a fresh context, which opens with the note`,
  help: `${USAGE}
Ends this session to free your context. The next opens with your task, the note word for word, and a summary.
The shell, its variables and its background jobs live on. Without an argument, the note is read from piped input.`,
  async run(call) {
    agent.endSession(await textOf(call.args, call, USAGE));
    return "";
  },
});
