import type { BuiltinFactory } from "../agent/builtin.js";
import { within } from "../base/time.js";
import { secondsOf } from "./arguments.js";

const USAGE = "pause <seconds>";

export const pause: BuiltinFactory = (agent) => ({
  name: "pause",
  summary: `${USAGE}: sleep at no cost, however long`,
  help: `${USAGE}\nSleeps without model calls, and is not cut short by the command timeout. A word from the admin ends it early.`,
  async run({ args, signal }) {
    const seconds = secondsOf(args.length === 1 ? args[0] : undefined, USAGE);
    const woken = await agent.during("paused", () =>
      within(seconds * 1000, signal, (stop) => agent.inbox.untilRoused(stop)),
    );
    return woken ? "Woken early by a message." : "";
  },
});
