import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spreadOverWindows } from "../../src/team/tmux.js";
import { needing } from "../support/programs.js";
import { Scene, until } from "../support/scene.js";

test("more windows open when panes would get too small", () => {
  const sizes = (count, columns, rows) =>
    spreadOverWindows(Array(count).fill(0), { columns, rows }).map((panes) => panes.length);
  expect(sizes(5, 200, 60)).toEqual([5]);
  expect(sizes(10, 200, 60)).toEqual([5, 5]);
  expect(sizes(5, 80, 24)).toEqual([2, 2, 1]);
  expect(sizes(2, 20, 5)).toEqual([1, 1]);
});

needing("tmux")(
  "a folder opens titled panes with the caller's environment; a failed one stays, and is revived",
  async () => {
    const scene = new Scene();
    scene.write(".tmux.conf", "set -g base-index 3\nset -g pane-base-index 2\n");
    const agentPrompt = "Sees ${env.ONLY_IN_CALLER}";
    for (const username of ["ann", "bob"]) scene.agent({ username, agentPrompt }, `my team; #1/${username}.yaml`);
    scene.agent({ username: "cy", workingDirectory: "../later" }, "my team; #1/cy.yml");
    const { tmux, type, shows, requests } = await scene.terminal("bash --norc");
    const open =
      "ONLY_IN_CALLER=value LOCAL_LLM_API_KEY=key-$((6*7))-0123456789 naisys 'my team; #1'; echo opened$((++n))";
    const panes = () =>
      tmux("list-panes", "-a", "-F", "#{pane_title} #{pane_id} #{pane_pid}")
        .trim()
        .split("\n")
        .map((line) => line.split(" "));
    const idOf = (title) => panes().find(([name]) => name === title)[1];
    const paneShows = (title, text) =>
      until(() => tmux("capture-pane", "-p", "-J", "-S", "-", "-t", idOf(title)).includes(text), `${title}: ${text}`);

    type(open);
    await shows(/opened1/);
    await Promise.all([paneShows("ann", "debug@"), paneShows("bob", "debug@"), paneShows("cy", "does not exist")]);
    const visible = () => tmux("capture-pane", "-p", "-J", "-t", idOf("cy"));
    await until(() => tmux("display", "-p", "-t", idOf("cy"), "#{pane_dead}").trim() === "1", "cy's pane died");
    expect(visible()).toContain("naisys: The working folder");
    tmux("send-keys", "-t", idOf("ann"), "llmail users", "Enter", "Enter");
    await paneShows("ann", "cy (Assistant): teammate");
    await until(() => requests.length, "ann's turn");
    expect(requests[0].text).toContain("Sees value");
    expect(requests[0].headers.authorization).toContain("key-42-");
    const pid = panes().find(([name]) => name === "ann")[2];
    expect(
      readFileSync(`/proc/${pid}/cmdline`, "utf8") + tmux("list-panes", "-a", "-F", "#{pane_start_command}"),
    ).not.toContain("key-42-");

    await until(() => tmux("display-message", "-p", "-t", idOf("cy"), "#{pane_dead}").trim() === "1", "cy ended");
    mkdirSync(join(scene.folder, "later"));
    type(open);
    await shows(/opened2/);
    await paneShows("cy", "debug@");
    expect(panes()).toHaveLength(4);

    type(open.replace("naisys", "naisys --task other"));
    await shows(/already running with other options[^]*opened3/);
  },
);

needing("tmux")("outside tmux it attaches", async () => {
  const scene = new Scene();
  for (const username of ["ann", "bob"]) scene.agent({ username }, `team/${username}.yaml`);
  const { shows } = await scene.terminal("env -u TMUX naisys team");
  await shows(/ ann [^]*debug@[^]* bob [^]*debug@/);
});

test("without tmux it says how to get it, and offers naisys run", async () => {
  const scene = new Scene();
  scene.agent({}, "team/smith.yaml");
  mkdirSync(join(scene.folder, "bin"));
  symlinkSync(process.execPath, join(scene.folder, "bin/node"));
  const { code, stderr } = await scene.naisys(["team"], [], { env: { PATH: join(scene.folder, "bin") } });
  expect(code).toBe(2);
  expect(stderr).toMatch(/install tmux[^]*naisys run/);
});
