import { hostname } from "node:os";
import { oneLine, printable } from "../../base/text.js";
import { Worker } from "../../team/workers/worker.js";
import { cliEnvironment } from "../environment.js";
import { catchTermination } from "../signals.js";
import { withStore } from "../with-store.js";
import { requireDatabaseUrl } from "./database-url.js";
import type { WorkerFlags } from "./define.js";

const NEWS_LENGTH_MAX = 1000;

export async function worker({ slots, label: labels = [] }: WorkerFlags): Promise<void> {
  const environment = cliEnvironment();
  const url = requireDatabaseUrl("worker", environment);
  const termination = catchTermination();
  const onNews = (text: string): void =>
    void process.stderr.write(`${printable(oneLine(environment.masker.mask(text), NEWS_LENGTH_MAX))}\n`);

  await withStore(async (store) => {
    const { Placements } = await import("../../store/postgres/placements.js");
    const placements = new Placements(url);
    try {
      await placements.open();
      onNews(`Worker ${hostname()}:${process.pid} is ready. Slots: ${slots}. Labels: ${labels.join(", ") || "none"}.`);
      await new Worker({ store, environment, placements, slots, labels, onNews }).run(termination.signal);
    } finally {
      await placements.close();
    }
  }, environment);
  process.exitCode = termination.exitCode();
}
