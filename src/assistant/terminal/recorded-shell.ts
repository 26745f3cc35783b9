import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { spawn } from "node-pty";
import type { Variables } from "../../base/variables.js";
import { hookScript, quoteFor, type ShellName } from "../hooks/script.js";
import { Replay } from "./replay.js";

/** How to start the shell so that it reads the user's own start-up files, and then the hooks. */
function startUp(shell: ShellName, folder: string, variables: Variables): { args: string[]; env?: Variables } {
  const write = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  };
  const source = `source ${quoteFor(shell, write("hooks", hookScript(shell)))}`;
  if (shell === "fish") return { args: ["--init-command", source] };
  if (shell === "bash") return { args: ["--rcfile", write("rc", `[[ -r ~/.bashrc ]] && source ~/.bashrc\n${source}`)] };
  const users = (name: string): string => `[[ -r \${ZDOTDIR:-~}/${name} ]] && source \${ZDOTDIR:-~}/${name}`;
  const restore = "if [[ -n $__naisys_zdotdir ]]; then ZDOTDIR=$__naisys_zdotdir; else unset ZDOTDIR; fi";
  const remember = `__naisys_zdotdir=${quoteFor(shell, variables.ZDOTDIR ?? "")}`;
  const divert = `__naisys_zdotdir=\${ZDOTDIR-} ZDOTDIR=${quoteFor(shell, folder)}`;
  write(".zshenv", [remember, restore, users(".zshenv"), divert].join("\n"));
  write(".zshrc", [restore, users(".zshrc"), source].join("\n"));
  return { args: [], env: { ZDOTDIR: folder } };
}

/** Runs the user's shell on a terminal of ours, so that `naisys ask` can see its output. Gives its exit code. */
export async function runRecordedShell(shell: ShellName, program: string, variables: Variables): Promise<number> {
  const { stdin, stdout } = process;
  const folder = mkdtempSync(join(tmpdir(), "naisys-"));
  const socket = join(folder, "screen");
  const server = createServer();
  try {
    await once(server.listen(socket), "listening");
    const { args, env } = startUp(shell, folder, variables);
    const child = spawn(program, args, {
      name: variables.TERM,
      cols: stdout.columns,
      rows: stdout.rows,
      env: { ...variables, ...env, NAISYS_SCREEN: socket },
      encoding: null,
    });
    const replay = new Replay();
    server.on("connection", (asker) => {
      asker.on("error", () => {});
      void replay.text(child.cols, child.rows).then((text) => asker.end(`${child.pid}\n${text}`));
    });

    stdin.setRawMode(true);
    // Node's raw mode still turns a line feed into a new line, which would spoil what full-screen programs draw.
    spawnSync("stty", ["-opost"], { stdio: ["inherit", "ignore", "ignore"] });
    stdin.on("data", (keys: Buffer) => child.write(keys));
    stdout.on("resize", () => child.resize(stdout.columns, stdout.rows));
    child.onData((data) => {
      replay.write(data as unknown as Buffer);
      stdout.write(data);
    });
    const hangUp = (): void => child.kill("SIGHUP");
    process.on("SIGHUP", hangUp).on("SIGTERM", hangUp);
    stdin.on("error", hangUp);
    stdout.on("error", hangUp);
    return await new Promise((resolve) =>
      child.onExit(({ exitCode, signal }) => resolve(signal ? 128 + signal : exitCode)),
    );
  } finally {
    server.close();
    rmSync(folder, { recursive: true, force: true });
    stdin.setRawMode(false).pause();
  }
}
