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
    const { inbox, settings } = agent;
    // Only news wakes it, or a loop of pauses in a script would spin.
    const news = (): number => inbox.talkCount + (settings.wakeOnMessage ? inbox.mailCount : 0);
    const before = news();
    const woken = await agent.during("paused", () =>
      within(seconds * 1000, signal, (stop) => inbox.until(() => news() > before, stop)),
    );
    return woken ? "Woken early by a message." : "";
  },
});
