import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { hookedShell, plan, replies } from "../assistant/support.js";
import { needing } from "../support/programs.js";
import { scratchFolder, until } from "../support/scene.js";

const TERMINALS = ".local/state/naisys/terminals";
const STATUS = { bash: "$?", zsh: "$?", fish: "$status" };
const HANDLERS = {
  bash: 'command_not_found_handle() { echo "mine saw $*"; return 127; }',
  zsh: 'command_not_found_handler() { echo "mine saw $*"; return 127; }',
  fish: 'function fish_command_not_found; echo "mine saw $argv"; end',
};
const STARSHIP = {
  bash: 'eval "$(starship init bash)"',
  zsh: 'eval "$(starship init zsh)"',
  fish: "starship init fish | source",
};
const suggesting = (command) => `<think>rm -rf thoughts</think>Try this:\n\n\`\`\`sh\n${command}\n\`\`\`\n`;

describe.each(["bash", "zsh", "fish"])("%s", (shell) => {
  const test = needing("tmux", shell);

  describe.each([
    ["in tmux", false],
    ["in naisys shell", true],
  ])("%s", (_where, recorded) => {
    test("the model knows each command's status, folder and output, and none runs twice", async () => {
      const { run, ask, scene } = await hookedShell(shell, { recorded });
      scene.write("sub/file", "");
      for (const line of ["echo x >> count", "expr 6000 + 6", "cd sub", "sl", "sh -c 'echo boom >&2; exit 7'"])
        await run(line);
      const text = await ask();
      expect(text).toContain(`$ expr 6000 + 6\n6006\n[exit 0, in ${scene.folder}]`);
      expect(text).toMatch(/\$ sl\n[^\n]*(not found|Unknown command)[^\n]*\n\[exit 127\]/);
      expect(text).toContain("$ sh -c 'echo boom >&2; exit 7'\nboom\n[exit 7]\n");
      expect(text).toContain(`Shell: ${shell}`);
      expect(readFileSync(join(scene.folder, "count"), "utf8")).toBe("x\n");

      const again = await ask("");
      expect(again).toMatch(/Question: Why did this fail with exit 7.*echo boom/);
      expect(again).not.toMatch(/naisys ask|ANSWER/);
    });

    test("a command that starts with a space is left out with its output, and a typed secret is masked", async () => {
      const { run, ask, scene } = await hookedShell(shell, { recorded });
      scene.write("diary", "PRIVATE-WORDS\n");
      for (const line of ["echo before", " cat diary", "env DB_PASSWORD=hunter2x printenv DB_PASSWORD", " cat diary"])
        await run(line);
      const text = await ask();
      expect(text).toContain("$ echo before\nbefore\n[exit 0]");
      expect(text).toContain("DB_PASSWORD=[secret] printenv DB_PASSWORD\n[secret]\n");
      expect(text).not.toMatch(/cat diary|PRIVATE-WORDS|hunter2x/);
      const folder = join(scene.folder, TERMINALS);
      for (const file of readdirSync(folder))
        expect(readFileSync(join(folder, file), "utf8")).not.toContain("cat diary");
    });
  });

  test("a failure on the line that asks is the one explained, and an unended last line is output", async () => {
    const { run, type, shows, requests } = await hookedShell(shell);
    await run("ls /older");
    await run("printf %s%s un ended");
    type("env MY_TOKEN=abc123 ls /newer || naisys ask");
    await shows(/ANSWER/);
    expect(requests[0].text).toMatch(
      /\nunended.?\n\[exit 0\][^]*access '\/newer'[^]*Question: .*\[secret\] ls \/newer$/,
    );
  });

  test("the status survives the hooks, and loading them twice records once", async () => {
    const { run, ask, screen } = await hookedShell(shell, { after: `source ~/.config/naisys/hooks.${shell}` });
    await run("sh -c 'exit 42'");
    await run(`echo was ${STATUS[shell]}`);
    expect(screen()).toMatch(/^was 42$/m);
    expect((await ask()).match(/\[exit 42\]/g)).toHaveLength(1);
  });

  test("strict options, and a folder with an odd name for the records", async () => {
    const runtime = join(scratchFolder(), "it's $a \\ b*");
    mkdirSync(runtime);
    const before = { bash: "set -u -C; IFS=:", zsh: "setopt ksharrays nounset noclobber shwordsplit", fish: "" }[shell];
    const { run, ask } = await hookedShell(shell, { before, env: { XDG_RUNTIME_DIR: runtime } });
    await run("echo 'é %s \\q'");
    expect(await ask()).toContain("$ echo 'é %s \\q'\né %s \\q\n[exit 0]\n\n");
    expect(readdirSync(join(runtime, "naisys/terminals"))).toHaveLength(4);
  });

  test("without tmux or naisys shell, the model is told that output is unknown", async () => {
    const { run, ask } = await hookedShell(shell, { before: "export TMUX_PANE=" });
    await run("expr 6000 + 6");
    expect(await ask()).toContain("$ expr 6000 + 6\n[exit 0, output unknown]");
  });

  test("records are private and capped, and those of closed terminals go", async () => {
    const { scene, type, shows, tmux, ask, atPrompt } = await hookedShell(shell);
    const folder = join(scene.folder, TERMINALS);
    for (let count = 1; count <= 45; count++) type(`echo n${count}`);
    await shows(/^n45$/m);
    await atPrompt();
    expect(await ask()).toMatch(/echo n36\n[^]*echo n45\n/);
    const own = readdirSync(folder);
    expect(own.map((file) => statSync(join(folder, file)).mode & 0o777)).toEqual(own.map(() => 0o600));
    expect(statSync(folder).mode & 0o777).toBe(0o700);
    const record = readFileSync(
      join(
        folder,
        own.find((file) => file.endsWith(".commands")),
      ),
      "utf8",
    );
    expect(record).not.toContain("echo n1\0");

    const closed = scene.write(`${TERMINALS}/${hostname()}.${spawnSync("true").pid}.conversation`, "");
    tmux("new-window", `exec ${shell}`);
    await atPrompt();
    expect(await ask()).not.toContain("echo n45");
    await until(() => !existsSync(closed), "the closed terminal's files went");
    expect(readdirSync(folder)).toEqual(expect.arrayContaining(own));
  });

  test("a question offers Quick, Deep or No, and a typo goes to the earlier handler", async () => {
    const script = replies("QUICK-ANSWER", plan(["system_info", {}]), "DEEP-ANSWER");
    const { run, type, press, shows, screen, requests, atPrompt } = await hookedShell(shell, {
      script,
      before: HANDLERS[shell],
    });
    for (const typo of ["gti commit -m x", "is -la src"]) {
      await run(typo);
      expect(screen()).toContain(`mine saw ${typo}`);
    }
    const offered = async (question, key) => {
      type(question);
      await shows(/\[N\]o\s*$/);
      press(key);
    };
    await offered("how do I decline", "Enter");
    await shows(/mine saw how do I decline/);
    await atPrompt();
    expect(requests).toHaveLength(0);

    await offered("how do I list files?", "q");
    await shows(/QUICK-ANSWER/);
    await atPrompt();
    expect(requests[0].text).toMatch(/Question: how do I list files\?$/);
    expect(screen()).not.toContain("mine saw how do I list");

    await offered("Why is it slow", "d");
    await shows(/system_info[^]*DEEP-ANSWER/);
    await atPrompt();
    await run("gti again");
    expect(screen()).toContain("mine saw gti again");
    if (shell === "zsh") {
      await run("echo none*such");
      expect(screen()).toContain("no matches found");
    }
  });

  test("hotkeys ask about the raw line, and put the suggestion in its place", async () => {
    const script = replies(suggesting("touch 'made here'"), plan(["hardware_info", {}]), "DEEP-ANSWER");
    const { tmux, press, shows, requests, scene, lastLine, atPrompt, ask, run } = await hookedShell(shell, { script });
    await run("expr 6000 + 6");
    tmux("send-keys", "-t", "user:", "-l", "which file can't $HOME *");
    press("M-i");
    await until(() => lastLine().endsWith("> touch 'made here'"), lastLine);
    expect(requests[0].text).toMatch(/6006\n\[exit 0\]\n\nQuestion: which file can't \$HOME \*$/);
    expect(existsSync(join(scene.folder, "made here"))).toBe(false);
    press("Enter");
    await until(() => existsSync(join(scene.folder, "made here")), "the user's Enter ran it");
    await atPrompt();

    tmux("send-keys", "-t", "user:", "-l", "is it full");
    press("M-I");
    await shows(/DEEP-ANSWER[^]*> is it full\s*$/);
    press("C-u");
    await atPrompt();
    expect(await ask()).toContain("$ expr 6000 + 6\n6006\n[exit 0]\n$ touch 'made here'\n[exit 0]\n\n");
  });

  test("a hotkey works before any command, and a file in the folder is no suggestion", async () => {
    const script = replies(suggesting("echo right"));
    const before = "echo echo wrong > .suggestion";
    const { press, lastLine, screen } = await hookedShell(shell, { script, before });
    press("h", "i", "M-i");
    await until(() => lastLine().endsWith("> echo right"), screen);
    expect(screen()).not.toContain("wrong");
  });

  test("a destructive suggestion is placed with a warning, and an Enter typed ahead does not run it", async () => {
    const script = replies(suggesting("rm -r precious"));
    const { type, press, shows, screen, scene, lastLine, atPrompt, run } = await hookedShell(shell, { script });
    const precious = scene.write("precious/file", "");
    type("naisys ask tidy up; sh -c 'until test -e go; do sleep 0.05; done'");
    await shows(/Warning: the suggested command deletes/);
    press("Enter", "Enter");
    scene.write("go", "");
    if (shell === "bash") {
      await atPrompt();
      press("Up");
    }
    await until(() => lastLine().includes("> rm -r precious"), screen);
    expect(screen()).not.toMatch(/```|thoughts/);
    press("C-u");
    await run("echo still here");
    expect(existsSync(precious)).toBe(true);
  });

  needing("tmux", shell, "starship").each(["before", "after"])("beside starship loaded %s", async (order) => {
    const { run, ask, screen, scene, press, shows } = await hookedShell(shell, { [order]: STARSHIP[shell] });
    scene.write(".config/starship.toml", "[status]\ndisabled = false\nformat = 'status=$status '\n");
    await run("sh -c 'echo boom; exit 7'");
    expect(screen()).toContain("status=7");
    expect(await ask()).toMatch(/\$ sh -c 'echo boom; exit 7'\nboom\n[^$]*\[exit 7\]/);
    // A prompt of several lines is drawn again below the answer, not over it.
    press("h", "i", "M-i");
    await shows(/naisys ask hi\nANSWER\n[^]*❯ hi/);
  });
});

describe("bash's history settings", () => {
  const test = needing("tmux", "bash");

  test("ignoreboth: a repeat is recorded, and a private command is not taken for one", async () => {
    const { run, ask, scene } = await hookedShell("bash", {
      before: "HISTCONTROL=ignoreboth:erasedups HISTTIMEFORMAT='%F '",
    });
    scene.write("diary", "PRIVATE-WORDS\n");
    for (const line of ["cat note", " echo fresh > note", "cat note", " cat diary; false"]) await run(line);
    const text = await ask();
    expect(text).toMatch(
      /\$ cat note\ncat: note: No such file or directory\n\[exit 1\]\n\$ cat note\nfresh\n\[exit 0\]\n\n/,
    );
    expect(text).not.toContain("PRIVATE-WORDS");
  });

  test("ignoreboth: a suggestion that is recalled and run counts as the user's command", async () => {
    const script = replies(suggesting("expr 6000 + 6"));
    const { ask, press, shows, atPrompt } = await hookedShell("bash", { script, before: "HISTCONTROL=ignoreboth" });
    await ask();
    press("Up", "Enter");
    await shows(/^6006$/m);
    await atPrompt();
    expect(await ask()).toContain("Last commands:\n$ expr 6000 + 6\n6006\n[exit 0]\n\n");
  });

  test("shared history brings in no other terminal's commands", async () => {
    const { run, ask } = await hookedShell("bash", {
      before: "set -u -o noclobber; PROMPT_COMMAND='history -a; history -n'",
    });
    await run("sh -c 'echo FROM-$0 >> .bash_history; exit 3' ELSEWHERE");
    await run("true");
    const text = await ask();
    expect(text).toContain("ELSEWHERE\n[exit 3]\n$ true\n[exit 0]");
    expect(text).not.toContain("FROM-ELSEWHERE");
  });

  test("another prompt hook still gets $? and PIPESTATUS, and the next command gets $_", async () => {
    const { run, screen } = await hookedShell("bash", { before: `PROMPT_COMMAND='echo "saw $? \${PIPESTATUS[*]}"'` });
    await run("false | sh -c 'exit 5' last-word");
    await run(": kept-word");
    await run('echo "got $_"');
    expect(screen()).toMatch(/^saw 5 1 5$[^]*^got kept-word$/m);
  });
});

needing("tmux", "bash")("naisys shell is a whole terminal: size, Ctrl-Z and exit code", async () => {
  const { run, type, press, shows, tmux, atPrompt } = await hookedShell("bash", { recorded: true });
  tmux("resize-window", "-t", "user:", "-x", "90", "-y", "40");
  await run("until [ \"$(stty size)\" = '40 90' ]; do sleep 0.1; done");
  type("sh -c 'echo started; exec sleep 600'");
  await shows(/^started$/m);
  press("C-z");
  await shows(/Stopped/);
  await atPrompt();
  await run("kill -9 %1; wait; sleep 0.1; jobs");
  type("exit 9");
  await shows(/^ended 9$/m);
});
