// node bench/hosts.js [AGENTS] [THINK_MS]: three workers and a private PostgreSQL server, through a kill, a freeze,
// a crash of the database and a SIGTERM. THINK_MS is how long the scripted model takes for a reply, on average.
import { runScenario } from "../test/support/hosts-scenario.js";
import { Postgres } from "../test/support/postgres-server.js";
import { rounded } from "./support.js";

const [agents = 200, thinkMs = 10_000] = process.argv.slice(2).map(Number);
const postgres = await Postgres.create();
try {
  const { faults, figures } = await runScenario(postgres, { agents, thinkMs, steadyMs: 20_000, onStep: console.error });
  const { startSeconds, turnsPerSecond, mail, killed, frozen, terminated, restart, mails, commands } = figures;
  const takeover = ({ agents, takenSeconds, resumedSeconds }) =>
    `the last of ${agents} agents was taken after ${rounded(takenSeconds)} s, resumed after ${rounded(resumedSeconds)} s`;
  console.log(`${agents} agents, ${commands} commands, ${mails} mails`);
  console.log(`deploy to all at work: ${rounded(startSeconds)} s`);
  console.log(`turns a second:        ${rounded(turnsPerSecond)}, with instant replies`);
  console.log(`mail to a busy agent:  median ${mail.medianMs} ms, 99% within ${mail.p99Ms} ms`);
  console.log(`mail to a waiting one: median ${figures.wake.medianMs} ms, 99% within ${figures.wake.p99Ms} ms`);
  console.log(`takeover after a kill: ${takeover(killed)}`);
  console.log(`after a freeze:        ${takeover(frozen)}`);
  console.log(`after SIGTERM:         ${takeover(terminated)}`);
  console.log(`database restarted:    all at work after ${rounded(restart.seconds)} s; ${restart.moved} moved`);
  for (const [kind, cases] of Object.entries(faults)) {
    console.log(`${kind}: ${cases.length} ${cases.slice(0, 10).join(", ")}`.trim());
    if (cases.length > 0) process.exitCode = 1;
  }
} finally {
  await postgres.remove();
}
