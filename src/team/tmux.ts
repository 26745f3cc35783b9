import { spawnSync } from "node:child_process";
import { codeOf, NaisysError, UsageError } from "../base/errors.js";

const LEAST_PANE = { columns: 50, rows: 11 };
const PANES_MAX = 9;
const JOB_OPTION = "@naisys-job";

export interface Size {
  columns: number;
  rows: number;
}

export interface Pane {
  title: string;
  /** Run as it is, by no shell. */
  command: string[];
}

function attempt(args: string[]): { ok: boolean; output: string } {
  // tmux takes a word that ends in a semicolon for the end of a command.
  const { error, status, stdout, stderr } = spawnSync(
    "tmux",
    args.map((arg) => arg.replace(/;$/, "\\;")),
    { encoding: "utf8" },
  );
  if (codeOf(error) === "ENOENT") {
    throw new UsageError(
      "A folder of agents opens in tmux, which is not installed: try `sudo apt install tmux` or `brew install tmux`.\n" +
        "Or run them all in this terminal with `naisys run <folder>`.",
    );
  }
  return { ok: status === 0, output: (status === 0 ? stdout : stderr).trim() };
}

function tmux(...args: string[]): string {
  const { ok, output } = attempt(args);
  if (!ok) throw new NaisysError(`tmux ${args[0]} failed: ${output}. naisys needs tmux 3.2 or newer.`);
  return output;
}

/** The `job` that a session was created with; nothing if there is no such session. */
export function jobOfSession(name: string): string | undefined {
  const { ok, output } = attempt(["show-options", "-v", "-t", `=${name}:`, JOB_OPTION]);
  return ok ? output : undefined;
}

/** Evenly, over as few windows as keep each tile of tmux's layout usable. */
export function spreadOverWindows<Item>(items: Item[], { columns, rows }: Size): Item[][] {
  const fits = (count: number): boolean => {
    const down = Math.ceil(Math.sqrt(count));
    return rows / down >= LEAST_PANE.rows && columns / Math.ceil(count / down) >= LEAST_PANE.columns;
  };
  let most = 1;
  while (most < PANES_MAX && fits(most + 1)) most++;
  const windows = Math.ceil(items.length / most);
  const edge = (window: number): number => Math.ceil((window * items.length) / windows);
  return Array.from({ length: windows }, (_, window) => items.slice(edge(window), edge(window + 1)));
}

/** Gives the number of its panes. They are named by their ids throughout, so the user's base indexes do not matter. */
export function createSession(name: string, job: string, panes: Pane[], size: Size): number {
  const made = ["-d", "-P", "-F", "#{pane_id}"];
  for (const [window, tiles] of spreadOverWindows(panes, size).entries()) {
    let previous: string | undefined;
    for (const { title, command } of tiles) {
      const opener =
        window === 0
          ? ["new-session", "-s", name, "-x", `${size.columns}`, "-y", `${size.rows}`]
          : ["new-window", "-t", `=${name}:`];
      const named = [...opener, "-n", tiles.length > 1 ? `${title}+${tiles.length - 1}` : title];
      const pane = tmux(...(previous ? ["split-window", "-t", previous] : named), ...made, "--", ...command);
      if (!previous) {
        tmux("set-option", "-t", pane, JOB_OPTION, job);
        tmux("set-option", "-w", "-t", pane, "remain-on-exit", "failed");
        tmux("set-option", "-w", "-t", pane, "pane-border-status", "top");
        tmux("set-option", "-w", "-t", pane, "pane-border-format", " #{pane_title} ");
      }
      tmux("select-pane", "-t", pane, "-T", title);
      tmux("select-layout", "-t", pane, "tiled");
      previous = pane;
    }
  }
  return panes.length;
}

/** Starts again those of `panes` whose agents failed, and gives their number. */
export function revivePanes(name: string, panes: Pane[]): number {
  const listed = tmux("list-panes", "-s", "-t", `=${name}:`, "-F", "#{pane_dead} #{pane_id} #{pane_title}");
  let revived = 0;
  for (const [dead, id = "", title] of listed.split("\n").map((line) => line.split(" "))) {
    const pane = panes.find((one) => one.title === title);
    if (dead !== "1" || !pane) continue;
    tmux("respawn-pane", "-t", id, "--", ...pane.command);
    revived++;
  }
  return revived;
}

/** Shows the session in this terminal, if it can. Outside tmux it returns when the person detaches. */
export function showSession(name: string, insideTmux: boolean): boolean {
  // When the agents have ended, someone who came from another session goes back to it.
  attempt(["set-option", "-t", `=${name}:`, "detach-on-destroy", insideTmux ? "off" : "on"]);
  if (insideTmux) return attempt(["switch-client", "-t", `=${name}`]).ok;
  return (
    spawnSync("tmux", ["attach-session", "-t", `=${name}`], { stdio: ["inherit", "inherit", "ignore"] }).status === 0
  );
}
