import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { json } from "node:stream/consumers";
import { openAgentStore } from "../../agent/store.js";
import { NaisysError, UsageError } from "../../base/errors.js";
import { within } from "../../base/time.js";
import { loadAgents } from "../../config/agent-file.js";
import type { Environment } from "../../config/types.js";
import type { StartOptions } from "../../team/host.js";
import { registerTeam } from "../../team/run.js";
import { overridesOf } from "../../team/run-target.js";
import { createSession, jobOfSession, revivePanes, showSession } from "../../team/tmux.js";
import { cliEnvironment } from "../environment.js";
import type { JobFlags } from "../run/define.js";

const PANE_START_MS = 60_000;
/** These describe the pane, not the caller. */
const PANE_VARIABLES = /^(TMUX|TMUX_PANE|TERM|TERM_PROGRAM(_VERSION)?|COLUMNS|LINES)$/;

/** What each pane fetches from a private socket, so that keys are on no command line and no disk. */
interface Briefing {
  variables: NodeJS.ProcessEnv;
  cwd: string;
  flags: JobFlags;
  team: NonNullable<StartOptions["team"]>;
}

const hash = (value: unknown): string => createHash("sha1").update(JSON.stringify(value)).digest("hex").slice(0, 6);

/** `naisys <folder>`. */
export async function openPanes(folder: string, environment: Environment, flags: JobFlags): Promise<void> {
  const overrides = overridesOf(flags, environment);
  const members = loadAgents(folder, environment, overrides);
  const store = await openAgentStore(environment);
  const team = await registerTeam(store, members).finally(() => store.close());
  const session = `naisys-${basename(team.name).replace(/[^\w-]+/g, "-")}-${hash([team.name, environment.dataFolder])}`;
  const job = hash([overrides, flags.task, flags.fresh]);
  const openJob = jobOfSession(session);
  if (openJob !== undefined && openJob !== job && Object.keys(flags).length > 0) {
    throw new UsageError(
      `This team is already running with other options. Attach with none, or first end it: tmux kill-session -t ${session}`,
    );
  }

  const briefing: Briefing = { variables: process.env, cwd: environment.cwd, flags, team };
  const socket = join(mkdtempSync(join(tmpdir(), "naisys-")), "panes");
  let briefed = 0;
  const server = createServer((connection) => {
    connection.on("error", () => {}).end(JSON.stringify(briefing), () => server.emit("briefed", ++briefed));
  });
  try {
    await once(server.listen(socket), "listening");
    // Node reads its own variables before a pane could be briefed.
    const forNode = Object.entries(environment.inheritable).filter(([name]) => name.startsWith("NODE_"));
    const start = [
      "env",
      ...forNode.map((entry) => entry.join("=")),
      process.execPath,
      process.argv[1] ?? "",
      "pane",
      socket,
    ];
    const panes = members.map(({ settings }, index) => ({ title: settings.username, command: [...start, `${index}`] }));
    const size = { columns: process.stdout.columns || 200, rows: process.stdout.rows || 50 };
    let expected = 0;
    if (openJob === undefined) expected = createSession(session, job, panes, size);
    // With other options, a failed agent would begin another job in place of its own.
    else if (openJob === job) expected = revivePanes(session, panes);
    await within(PANE_START_MS, undefined, async (signal) => {
      while (briefed < expected) await once(server, "briefed", { signal });
    });
  } finally {
    server.close();
    rmSync(join(socket, ".."), { recursive: true, force: true });
  }
  if (!showSession(session, process.env.TMUX !== undefined)) {
    process.stdout.write(`The agents are running in tmux. Watch them with: tmux attach -t ${session}\n`);
  }
}

/** One member at its console, with the environment of whoever opened the folder. */
export async function runPane(socket: string, index: number): Promise<void> {
  // tmux scrolls a dead pane by a line, which would hide an error in the first.
  process.stdout.write("\n");
  const { variables, cwd, flags, team } = (await json(connect(socket)).catch(() => {
    throw new NaisysError("This pane cannot start by itself. Run `naisys <folder>` again.");
  })) as Briefing;
  for (const name of new Set([...Object.keys(process.env), ...Object.keys(variables)])) {
    if (PANE_VARIABLES.test(name)) continue;
    if (variables[name] === undefined) delete process.env[name];
    else process.env[name] = variables[name];
  }
  process.chdir(cwd);
  await (await import("./console.js")).runConsole(team.files[index] ?? "", cliEnvironment(), flags, team);
}
