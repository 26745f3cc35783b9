import { execFile } from "node:child_process";
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { promisify } from "node:util";
import { codeOf, UsageError } from "../base/errors.js";
import { findProgram } from "../base/programs.js";
import type { Variables } from "../base/variables.js";
import { LANDLOCK_SCRIPT } from "./landlock.js";
import { mountArguments, planMounts } from "./mounts.js";
import { SYSTEM_PATH } from "./system.js";
import type { Sandbox, SandboxPolicy } from "./types.js";

/** No `--new-session`: the shell needs its terminal, which is the agent's own and not the user's. */
const ISOLATION = ["--unshare-all", "--cap-drop", "ALL", "--die-with-parent"];
/** These name sockets or folders that the sandbox hides. */
const UNSET = [
  "TMUX",
  "TMPDIR",
  "SSH_AUTH_SOCK",
  "DBUS_SESSION_BUS_ADDRESS",
  "XDG_RUNTIME_DIR",
  "DISPLAY",
  "WAYLAND_DISPLAY",
];

/** node-pty leaves every shell's terminal open in each child of the runner. A shell's own descriptors end at 6. */
const CLOSE_TERMINALS = 'for fd in /proc/self/fd/*; do fd=${fd##*/}; ((fd < 7)) || exec {fd}>&-; done; exec "$@"';

function explain(error: unknown): string {
  if (process.platform !== "linux")
    return "The sandbox needs Linux. Remove `sandbox` from the agent file, or run in a Linux VM.";
  if (codeOf(error) === "ENOENT") {
    return "The sandbox needs bubblewrap. Install it (`sudo apt install bubblewrap`, `sudo dnf install bubblewrap`), or remove `sandbox` from the agent file.";
  }
  const said = String((error as { stderr?: string }).stderr)
    .trim()
    .split("\n")[0];
  return `The sandbox could not start (${said}).\nIt needs user namespaces: where AppArmor restricts them, as on Ubuntu, install apparmor-profiles and enable its bwrap-userns-restrict profile; in a container, allow them. Or remove \`sandbox\` from the agent file.`;
}

/** Throws a UsageError where bubblewrap is absent or not allowed to work. */
export async function createSandbox(policy: SandboxPolicy, variables: Variables): Promise<Sandbox> {
  const searchPath = variables.PATH ?? "";
  const systemFirst = `${SYSTEM_PATH}:${searchPath}`;
  const bubblewrap = findProgram("bwrap", systemFirst) ?? "bwrap";
  const perl = findProgram("perl", SYSTEM_PATH);
  const closer = [findProgram("bash", systemFirst) ?? "bash", "--norc", "-pc", CLOSE_TERMINALS, "sandbox"];
  const guard = perl ? [...closer, perl, "-e", LANDLOCK_SCRIPT, "--"] : closer;
  for (const folder of policy.writable) if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  const planned = planMounts(policy, searchPath);
  // Where links lead now stays hidden, even if they are changed later.
  const hidden = policy.hidden.flatMap((path) => (existsSync(path) ? [path, realpathSync(path)] : path));

  const sandbox: Sandbox = {
    network: policy.network,
    wrap: (program, args, cwd, extra) => ({
      program: bubblewrap,
      args: [
        ISOLATION,
        policy.network ? ["--share-net"] : [],
        mountArguments(planned, hidden, extra),
        UNSET.flatMap((name) => ["--unsetenv", name]),
        ["--setenv", "PERL_BADLANG", "0", "--chdir", cwd, "--", ...guard, program, ...args],
      ].flat(),
    }),
  };
  try {
    const { program, args } = sandbox.wrap("/bin/sh", ["-c", ":"], "/");
    await promisify(execFile)(program, args);
  } catch (error) {
    throw new UsageError(explain(error));
  }
  return sandbox;
}
