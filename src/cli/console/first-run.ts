import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadAgentFile } from "../../config/agent-file.js";
import { NoModelError, resolveModel } from "../../model/resolve.js";
import { paletteFor } from "../../report/palette.js";
import { runTarget } from "../../team/run-target.js";
import { cliEnvironment } from "../environment.js";
import { progressPrinter } from "../run/progress.js";
import { catchTermination } from "../signals.js";
import { runConsole } from "./console.js";

/** Bundled code sits directly in dist/. */
const AGENTS = fileURLToPath(new URL("../agents", import.meta.url));

const TOUR = [
  {
    target: "guide.yaml",
    isTeam: false,
    title: "Meanwhile, a SCRIPTED TOUR: no model is involved. The commands come from a file, and the shell is real.",
  },
  {
    target: "team",
    isTeam: true,
    title: "SCRIPTED TOUR, part two: a folder of agent files is a team, and its members write to each other.",
  },
];

/** `npm start`: the assistant on whatever model there is, or else a scripted tour. */
export async function firstRun(): Promise<void> {
  const environment = cliEnvironment();
  const assistant = join(AGENTS, "assistant.yaml");
  const { shellModel } = loadAgentFile(assistant, environment).settings;
  try {
    await resolveModel(shellModel, { variables: environment.variables });
  } catch (error) {
    if (error instanceof NoModelError) return tour(error.message);
  }
  return runConsole(assistant, environment);
}

async function tour(howToAddModel: string): Promise<void> {
  const paint = paletteFor(process.stdout);
  const say = (text: string): void => void process.stdout.write(`\n${paint.debug(text)}\n\n`);
  const termination = catchTermination();
  const { signal } = termination;
  // The tour leaves no agents, mail or logs behind.
  const folder = mkdtempSync(join(tmpdir(), "naisys-tour-"));
  try {
    const variables = { PATH: process.env.PATH, LANG: process.env.LANG, HOME: folder, NAISYS_FOLDER: folder };
    const environment = cliEnvironment({ variables, ignoreProjectFile: true });
    say(howToAddModel);
    for (const { target, isTeam, title } of TOUR) {
      say(title);
      const onEvent = progressPrinter(isTeam, process.stdout);
      await runTarget(join(AGENTS, "tour", target), { environment, signal, onEvent, onStoreNotice: say });
      if (signal.aborted) return void (process.exitCode = termination.exitCode());
    }
    say(`That was the scripted tour. ${howToAddModel}`);
    if (!process.stdin.isTTY || !process.stdout.isTTY) return;
    await runConsole(join(AGENTS, "tour/guide.yaml"), environment);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
