import { once } from "node:events";
import { codeOf, UsageError } from "../../base/errors.js";
import { type DashboardOptions, type RunningDashboard, startDashboard } from "../../report/dashboard/server.js";
import { orderStop, talkTo } from "../../team/steer.js";
import { catchTermination } from "../signals.js";
import { withStore } from "../with-store.js";

const USUAL_PORT = 6247;
const ANY_PORT = 0;
const PORT_FAULTS: Record<string, string> = {
  EADDRINUSE: "is in use",
  EACCES: "needs root",
  ERR_SOCKET_BAD_PORT: "is above 65535",
};

export function web({ port }: { port?: number }): Promise<void> {
  return withStore(async (store, { masker }) => {
    const termination = catchTermination();
    const ended = once(termination.signal, "abort");
    const dashboard = await listen(port, {
      store,
      masker,
      talk: (name, text) => talkTo(store, masker, name, text),
      stop: (name) => orderStop(store, name),
    });
    process.stdout.write(`${dashboard.url}\n`);
    process.stderr.write("Open that address; whoever has it can read and steer your agents. Ctrl-C ends this.\n");
    await ended;
    await dashboard.close();
    process.exitCode = termination.exitCode();
  });
}

async function listen(port: number | undefined, options: DashboardOptions): Promise<RunningDashboard> {
  try {
    return await startDashboard(port ?? USUAL_PORT, options);
  } catch (error) {
    const fault = PORT_FAULTS[codeOf(error) ?? ""];
    if (!fault) throw error;
    if (port === undefined) return startDashboard(ANY_PORT, options);
    throw new UsageError(`Port ${port} ${fault}. Give another with --port, or leave it out.`);
  }
}
