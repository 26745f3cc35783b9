import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { freePort } from "../support/loopback.js";
import { needing } from "../support/programs.js";
import { until } from "../support/scene.js";
import { exited, openShell, WAITING } from "./support.js";

const node = (source) => `'${process.execPath}' -e '${source}'`;
const TIMES_SEVEN = 'process.stdin.once("data", (number) => { console.log(number * 7); process.exit(); })';

describe("a program that asks is noticed and answered", () => {
  for (const [program, command, reply, answer] of [
    ["bash", "read x; echo got-$x", "a", "got-a"],
    ["bash", "read -t 60 x; echo got-$x", "a", "got-a"],
    ["bash", "x=$(head -n1); echo got-$x", "a", "got-a"],
    ["bash", "select x in a b; do echo got-$x; break; done", "2", "got-b"],
    ["bash", "echo | sh -c 'read x </dev/tty; echo got-$x' | cat", "a", "got-a"],
    ["bash", "sh -c 'printf \"Do you want to continue? [Y/n] \"; read x; echo got-$x'", "Y", "got-Y"],
    ["bash", "touch f; rm -iv f", "y", "removed"],
    ["bash", "bash --norc", "echo $((6*7))", "42"],
    ["bash", "exec bash --norc", "echo $((6*7))", "42"],
    ["script", "script -qc 'bash --norc' /dev/null", "echo $((6*7))", "42"],
    ["python3", "python3", "6*7", "42"],
    ["sqlite3", "sqlite3", "select 6*7;", "42"],
    ["node", "node", "6*7", "42"],
    ["node", node(`console.log("How many?"); ${TIMES_SEVEN}`), "6", "42"],
    ["node", node(`console.log("\\x1b[?25l* 6\\n  7"); setTimeout(() => {}, 8000); ${TIMES_SEVEN}`), "6", "42"],
  ]) {
    needing(program)(command, async () => {
      const { shell } = await openShell();
      expect((await shell.run(command)).outcome).toEqual(WAITING);
      const result = await shell.reply(reply);
      expect(result.output).toContain(answer);
      expect(result.hiddenInput).toBeUndefined();
    });
  }
});

describe("a program that is only slow is not taken to ask", () => {
  for (const [program, command] of [
    ["bash", "printf 'Continue? [y/N] '; sleep 0.8"],
    ["bash", "sleep 0.8 | cat"],
    ["bash", "stty -echo; printf 'Password: '; sleep 0.8"],
    ["bash", "for i in 1 2 3 4 5 6 7 8; do read -t 0.1; done; true"],
    ["bash", "cat & sleep 0.8"],
    ["script", "script -qc 'printf Working...; sleep 0.8' /dev/null"],
    ["node", node("process.stdin.resume(); setTimeout(process.exit, 800)")],
    ["node", node('process.stdin.resume(); require("child_process").exec("sleep 0.8", () => process.exit())')],
    [
      "python3",
      "python3 -c 'import os,threading as t; t.Thread(target=os.read,args=(0,1),daemon=True).start(); t.Event().wait(0.8)'",
    ],
  ]) {
    needing(program)(command, async () => {
      const { shell } = await openShell();
      expect((await shell.run(command)).outcome).toEqual(exited());
    });
  }
});

describe("typing", () => {
  for (const [program, command] of [
    ["bash", "read -rsp 'Password: ' p; echo length ${#p}"],
    ["python3", "python3 -c 'import getpass; print(\"length\", len(getpass.getpass()))'"],
    // As with sudo, the kernel tells nobody but root what this one is doing.
    [
      "python3",
      "python3 -c 'import ctypes,getpass; ctypes.CDLL(None).prctl(4,0); print(\"length\", len(getpass.getpass()))'",
    ],
  ]) {
    needing(program)(`is hidden from ${command}`, async () => {
      const { shell } = await openShell();
      await shell.run(command);
      expect(await shell.hidesInput()).toBe(true);
      expect(await shell.reply("length")).toMatchObject({
        output: expect.stringContaining("length 6"),
        hiddenInput: true,
      });
      expect(await shell.hidesInput()).toBe(false);
    });
  }

  test("code keeps its tabs in a line editor", async () => {
    const { shell, home } = await openShell();
    await shell.run("bash --norc");
    await shell.reply("cat >Makefile <<E\nall:\n\ttrue\nE");
    expect(readFileSync(join(home, "Makefile"), "utf8")).toBe("all:\n\ttrue\n");
  });

  test("a line of any length arrives whole", async () => {
    const { shell, home } = await openShell();
    const line = "é🦜x".repeat(20_000);
    await shell.run("head -n1 > f");
    expect((await shell.reply(line)).outcome).toEqual(exited());
    expect(readFileSync(join(home, "f"), "utf8")).toBe(`${line}\n`);
  });

  test("what a program leaves unread reaches no later command", async () => {
    const { shell } = await openShell();
    await shell.run("read x");
    await shell.reply("keys one Enter two Enter C-d three");
    expect((await shell.run('read x; echo "<$x>"')).outcome).toEqual(WAITING);
    expect((await shell.reply("four")).output).toBe("four\n<four>");
  });

  test.each([
    ["nothing", "touch ended", exited()],
    ["a shell", "PS1='$(touch ended)$ ' bash --norc", WAITING],
  ])("a late reply is not typed when %s follows the program", async (_, next, outcome) => {
    const { shell, home } = await openShell();
    await shell.run(`sh -c 'echo $$ > pid; stty -echo; read x'; ${next}`);
    await shell.hidesInput();
    process.kill(Number(readFileSync(join(home, "pid"), "utf8")));
    await until(() => existsSync(join(home, "ended")), "the program ended");
    expect(await shell.reply("touch ran")).toMatchObject({ outcome, unsent: true, hiddenInput: true });
    expect(existsSync(join(home, "ran"))).toBe(false);
  });

  test("Ctrl-C abandons the whole command, and Ctrl-Z leaves a job for fg", async () => {
    const { shell } = await openShell();
    await shell.run("cat\necho after");
    expect(await shell.reply("keys C-c")).toEqual({ outcome: exited(130), output: "^C" });
    await shell.run("cat");
    expect((await shell.reply("keys C-z")).outcome).toEqual(exited(148));
    expect((await shell.run("fg")).outcome).toEqual(WAITING);
    expect((await shell.reply("kill")).outcome).toEqual(exited(130));
    expect(await shell.jobs()).toEqual([]);
  });
});

describe("a full-screen program is driven with keys", () => {
  for (const [program, command, keys, written] of [
    ["vim", "vim -u NONE -N f", ["i hello world Escape", "0 x :wq Enter"], "ello worldfirst\n"],
    ["nano", "nano f", ["End ' second' C-o", "Enter", "C-x"], "first second\n"],
    ["less", "less f", ["G", "q"], "first\n"],
  ]) {
    needing(program)(program, async () => {
      const { shell, home } = await openShell();
      writeFileSync(join(home, "f"), "first\n");
      let result = await shell.run(command);
      for (const each of keys) {
        expect(result).toMatchObject({ outcome: WAITING, screen: true, output: expect.stringContaining("first") });
        result = await shell.reply(`keys ${each}`);
      }
      expect(result.outcome).toEqual(exited());
      expect(readFileSync(join(home, "f"), "utf8")).toBe(written);
    });
  }

  needing("tmux")("tmux, whose server reads the terminal", async () => {
    const { shell } = await openShell();
    const command = "tmux -S socket -f /dev/null new cat \\; set destroy-unattached on";
    expect(await shell.run(command)).toMatchObject({ outcome: WAITING, screen: true });
    expect((await shell.reply("keys C-d")).outcome).toEqual(exited());
  });

  needing("top")("top", async () => {
    const { shell } = await openShell();
    expect(await shell.run("top")).toMatchObject({ outcome: WAITING, output: expect.stringContaining("PID") });
    expect(await shell.reply("keys q")).toEqual(
      expect.objectContaining({ outcome: exited(), output: expect.not.stringMatching(/ $/m) }),
    );
  });
});

needing(
  "ssh",
  "ssh-keygen",
  "sshd",
)("ssh: its questions and the remote prompt, but not remote work", async () => {
  const { shell, home } = await openShell();
  const port = await freePort();
  execFileSync("ssh-keygen", ["-qt", "ed25519", "-N", "", "-f", join(home, "host")]);
  execFileSync("ssh-keygen", ["-qt", "ed25519", "-N", "open sesame", "-f", join(home, "key")]);
  copyFileSync(join(home, "key.pub"), join(home, "authorized"));
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
  const settings = [
    `ListenAddress=127.0.0.1:${port}`,
    `AuthorizedKeysFile=${home}/authorized`,
    "StrictModes=no",
    "PidFile=none",
  ];
  const program = execFileSync("sh", ["-c", "command -v sshd"], { encoding: "utf8" }).trim();
  const server = spawn(program, [
    "-De",
    "-f",
    "/dev/null",
    "-h",
    join(home, "host"),
    ...settings.map((each) => `-o${each}`),
  ]);
  onTestFinished(() => void server.kill());
  await once(server.stderr, "data");

  const ssh = `ssh -F none -o UserKnownHostsFile=known -i key -p ${port} ${userInfo().username}@127.0.0.1`;
  expect(await shell.run(`${ssh} 'sleep 1; echo done'`)).toMatchObject({
    outcome: WAITING,
    output: expect.stringContaining("yes/no"),
  });
  expect(await shell.reply("yes")).toMatchObject({ outcome: WAITING, output: expect.stringContaining("passphrase") });
  expect(await shell.reply("open sesame")).toMatchObject({ outcome: exited(), hiddenInput: true });

  // Only root's sshd can hand out a terminal.
  await shell.run(`${ssh} ${process.getuid() === 0 ? "-t" : ""} sh -i`);
  expect((await shell.reply("open sesame")).outcome).toEqual(WAITING);
  expect((await shell.reply("keys 'sleep 1; '")).outcome).toEqual(WAITING);
  expect(await shell.reply("echo $((6*7))")).toMatchObject({ outcome: WAITING, output: expect.stringContaining("42") });
  expect((await shell.reply("exit")).outcome).toEqual(exited());
});
