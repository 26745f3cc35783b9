import { spawnSync } from "node:child_process";
import { BIN, Scene, until } from "../support/scene.js";

export const plan = (...steps) => ({
  text: JSON.stringify({ steps: steps.map(([tool, input], index) => ({ id: `s${index}`, tool, input })) }),
});

/** Gives these replies in order, and then a short answer. A string is a reply's text. */
export const replies =
  (...list) =>
  (request) => {
    const next = list.shift() ?? "ANSWER";
    return typeof next === "string" ? { text: next } : typeof next === "function" ? next(request) : next;
  };

export const RC_FILES = { bash: ".bashrc", zsh: ".zshrc", fish: ".config/fish/config.fish" };

const PROMPTS = {
  bash: "PS1='\\W> '",
  zsh: "PS1='%1~> '; bindkey -e",
  fish: "set fish_greeting; function fish_prompt; printf '%s> ' (basename $PWD); end",
};

/** A shell in tmux that loads the hooks as a user's would, between the rc lines `before` and `after`. */
export async function hookedShell(
  shell,
  { script = replies(), before = "", after = "", recorded = false, env = {} } = {},
) {
  const scene = new Scene();
  const rcFile = scene.write(RC_FILES[shell], `${PROMPTS[shell]}\n${before}\n`);
  // Keeps fish from building completions in the background, and Debian's zsh from loading its own.
  scene.write(".local/share/fish/generated_completions/none", "");
  scene.write(".zshenv", "unsetopt global_rcs\n");
  if (!recorded)
    spawnSync(BIN, ["shell-init", shell, "--install"], { env: { PATH: process.env.PATH, HOME: scene.folder } });
  spawnSync("sh", ["-c", 'printf "%s\\n" "$1" >> "$0"', rcFile, after]);
  const command = recorded
    ? `env -u TMUX -u TMUX_PANE naisys shell ${shell}; echo ended $?; sleep 600`
    : `exec ${shell}`;
  const terminal = await scene.terminal(command, script, { SHELL: "/bin/sh", ...env });

  const lastLine = () => terminal.screen().trimEnd().split("\n").at(-1);
  const atPrompt = () => until(() => /[>❯]( {2}.*)?$/.test(lastLine()), terminal.screen);
  /** Types a line, and waits for the next prompt. */
  const run = async (line) => {
    terminal.tmux("send-keys", "-t", "user:", "-l", "--", line.replace(/;$/, "\\;"));
    await until(
      () => terminal.screen().includes(line.trim().split("\n").at(-1).slice(-20)) && !/[>❯]$/.test(lastLine()),
      terminal.screen,
    );
    terminal.press("Enter");
    await atPrompt();
  };
  /** Asks, and gives what the model read. */
  const ask = async (words = "why") => {
    const count = terminal.requests.length;
    terminal.type(`naisys ask ${words}`.trim());
    await until(() => terminal.requests.length > count, terminal.screen);
    await atPrompt();
    return terminal.requests[count].text;
  };
  await atPrompt();
  return { ...terminal, scene, lastLine, atPrompt, run, ask };
}
