import { expect } from "vitest";
import { runScenario } from "../support/hosts-scenario.js";
import { needingPostgres, sharedPostgres } from "../support/postgres.js";

const postgres = sharedPostgres();

needingPostgres(
  "a kill, a freeze, a crash of the database and a SIGTERM lose no mail, repeat no command and pass no limit",
  async () => {
    const { faults, figures } = await runScenario(await postgres(), { agents: 10, thinkMs: 1000, steadyMs: 3000 });
    expect(Object.entries(faults).filter(([, cases]) => cases.length > 0)).toEqual([]);
    const { mails, killed, frozen, terminated } = figures;
    expect(Math.min(killed.agents, frozen.agents, terminated.agents)).toBeGreaterThanOrEqual(3);
    expect(mails).toBeGreaterThan(20);
  },
  300_000,
);
