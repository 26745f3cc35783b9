import { execFile } from "node:child_process";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import type { Variables } from "../../base/variables.js";
import { sharesTerminal } from "./process.js";

export const SCROLLBACK_LINES = 2000;
const TIMEOUT_MS = 3000;

async function fromTmux(env: Variables): Promise<string> {
  const pane = env.TMUX_PANE;
  if (!pane) return "";
  const identify = ["display-message", "-p", "-t", pane, "#{pane_pid}"];
  const capture = ["capture-pane", "-p", "-J", "-S", `-${SCROLLBACK_LINES}`, "-t", pane];
  const options = { env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 24 };
  return (await promisify(execFile)("tmux", [...identify, ";", ...capture], options)).stdout;
}

async function fromRecordedShell({ NAISYS_SCREEN: path }: Variables): Promise<string> {
  return path ? text(connect({ path, signal: AbortSignal.timeout(TIMEOUT_MS) })) : "";
}

/** The text of this terminal and its scrollback, where `naisys shell` or tmux holds it. */
export async function captureScreen(variables: Variables): Promise<string | undefined> {
  for (const source of [fromRecordedShell, fromTmux]) {
    // Each answers with the id of its shell, and then the text.
    const [, pid, screen] = /^(\d+)\n([^]*)/.exec(await source(variables).catch(() => "")) ?? [];
    if (pid && sharesTerminal(Number(pid))) return screen;
  }
  return undefined;
}
