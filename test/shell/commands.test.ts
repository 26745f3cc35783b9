import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { shellQuote } from "../../src/base/text.js";
import { needing } from "../support/programs.js";
import { isAlive, until } from "../support/scene.js";
import { exited, openShell, SECRET, WAITING } from "./support.js";

describe("a command runs as written", () => {
  test("whatever its text", async () => {
    const { shell, home } = await openShell();
    const text = fc.string({
      unit: fc.oneof(
        fc.constantFrom(..."\t\n\r\\'\"`$!&\x01\x03\x04\x7f".match(/./gsu)),
        fc.string({ unit: "grapheme", maxLength: 1 }),
      ),
    });
    const writes = async (content) => {
      await shell.run(`printf %s ${shellQuote(content)} > f`);
      expect(readFileSync(join(home, "f"), "utf8")).toBe(content);
    };
    await fc.assert(fc.asyncProperty(text, writes), { numRuns: 60 });
    await writes("é\tx".repeat(300_000));
  });

  test.each([
    ["cat <<'E'\n\ta $b `c` !d\nE", 0, "\ta $b `c` !d"],
    ["cat <<E\nunclosed", 0, expect.stringMatching(/^bash: warning: here-document.*\nunclosed$/)],
    ["echo it's", 2, expect.stringMatching(/^bash: unexpected EOF/)],
    ["echo a &&", 2, "bash: syntax error: unexpected end of file"],
    ["echo 1\nfi", 2, expect.stringMatching(/^1\nbash: syntax error near unexpected token `fi'$/)],
    ["absent-program", 127, "bash: absent-program: command not found"],
    ["-x", 127, "bash: -x: command not found"],
    ["", 0, ""],
    ["# only a comment", 0, ""],
    ["sh -c 'kill -SEGV $$'", 139, expect.stringContaining("Segmentation fault")],
    ["ls /proc/self/fd | cat", 0, "0\n1\n2\n3"],
    ["[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && tty", 0, expect.stringMatching(/^\/dev\/pts\/\d+$/)],
    ["echo a\0b", 2, expect.stringContaining("NUL")],
    ["set -e; [ -f absent ] && echo no", 1, ""],
    ["trap 'echo trapped' ERR; false", 1, "trapped"],
    ["umask", 0, process.umask().toString(8).padStart(4, "0")],
  ])("%j", async (command, status, output) => {
    const { shell } = await openShell();
    expect(await shell.run(command)).toEqual({ outcome: exited(status), output });
  });

  test("$?, $!, variables, aliases and descriptors carry over", async () => {
    const { shell, output } = await openShell();
    await shell.run("sleep 300 & P=$!; alias hi='echo hello'; exec 9>log; (exit 42)");
    expect(await output("echo $? $(($! - P)); hi; echo in >&9; cat log")).toBe("42 0\nhello\nin");
  });

  test("traces and traps show only the command", async () => {
    const { shell, output } = await openShell();
    await shell.run("set -x");
    expect(await output("echo a")).toBe("++ echo a\na");
    await shell.run("set +x -v");
    expect(await output("echo a")).toBe("echo a\na");
    await shell.run("set +v -T; trap 'echo \"> $BASH_COMMAND\"' DEBUG");
    expect(await output("echo a")).toBe("> echo a\na");
  });
});

describe("the shell survives", () => {
  test.each([
    "set -eu -o pipefail",
    "set -o noclobber -o posix -a -f -k -b +m",
    "set -n",
    "set -H -o history",
    "set -E -T; trap 'echo noise' RETURN ERR",
    "trap '' INT TERM HUP; trap 'echo bye' EXIT",
    "readonly PROMPT_COMMAND='echo noise' PS1=x PS2=y",
    "unset PROMPT_COMMAND PS1 PWD HOME",
    "printf() { :; }; eval() { :; }; declare() { :; }; set() { :; }; command() { :; }; return() { :; }",
    "alias builtin=false eval=false printf=false :=false",
    "IFS=0123456789e",
    "PATH=/nowhere",
    "unset PATH",
    "stty raw -echo olcuc tostop",
    "exec >/dev/null 2>&1 </dev/null",
    "exec 0<&- 1>&- 2>&- 3>&- 58>&- 59>&-",
    "mkdir d; cd d; rmdir ../d",
    "export LC_ALL=C; shopt -s failglob nullglob extglob nocasematch",
    "kill -INT $$",
    "kill 0",
    "return; break; continue",
    "echo ${UNSET?}",
    "unset -f $(compgen -A function)",
  ])("%s", async (command) => {
    const { shell } = await openShell();
    await shell.run("V=kept");
    expect((await shell.run(command)).outcome).toEqual(exited(expect.any(Number)));
    expect(await shell.run('echo "$V!"; false && :')).toEqual({ outcome: exited(1), output: "kept!" });
    expect((await shell.run("say a")).output).toContain('["a"]');
    expect((await shell.run('read line; echo "<$line>"')).outcome).toEqual(WAITING);
    expect((await shell.reply("text")).output).toBe("text\n<text>");
  });

  test.each([
    ["exit 3", 3],
    ["set -e\nfalse\necho reached", 1],
    ["set -eu; echo $UNSET; echo reached", 1],
    ["exec sh -c 'exit 4'", 4],
    ["kill -9 $$", 137],
    ["kill -STOP $$", 147],
    ["kill -9 $PPID; sleep 300", 137],
    ["builtin() { :; }", 137],
    ["enable -n printf", 137],
    ["set -r", 137],
    ["ulimit -n 8", 137],
    ["ulimit -n 32", 137],
    ["shopt -s extdebug; trap false DEBUG", 137],
  ])("by coming back as it was after %j", async (command, status) => {
    const { shell, home } = await openShell();
    await shell.run(
      "mkdir 'a b'; cd 'a b'; export K=$'1\\n\"2' MY_TOKEN=$GIVEN_TOKEN; unset GIVEN; f() { echo \"f$K\"; }",
    );
    const result = await shell.run(command);
    expect(result.outcome).toEqual({ ...exited(status), restarted: true });
    expect(result.output).not.toContain("reached");
    expect(await shell.run("f; pwd; echo ${GIVEN-unset} ${#MY_TOKEN}; say >/dev/null")).toEqual({
      outcome: exited(),
      output: `f1\n"2\n${home}/a b\nunset ${SECRET.length}`,
    });
  });

  test("with what the last command did before it exited, and with its jobs", async () => {
    const { shell, output } = await openShell();
    const job = await output("{ sleep 300 & } 2>/dev/null; echo $!");
    await shell.run("cd /usr; export K=1; set -e; false");
    expect(await output("echo $PWD $K")).toBe("/usr 1");
    expect(isAlive(job)).toBe(true);
  });

  test("being killed between commands, and says so", async () => {
    const { shell, output } = await openShell();
    const pid = Number(await output("echo $$"));
    process.kill(pid, "SIGKILL");
    await until(() => !existsSync(`/proc/${pid}`), "bash ended");
    await shell.run("true");
    expect(await output("echo $$")).toMatch(new RegExp(`^(?!${pid}$)\\d+$`));
  });

  test("the loss of its own files", async () => {
    const { shell, output, spillFolder } = await openShell();
    await shell.run(`rm -rf ${spillFolder}`);
    expect(await output("echo alive")).toBe("alive");
  });

  needing("python3")("a virtual environment", async () => {
    const { shell, output, home } = await openShell();
    await shell.run("python3 -m venv --without-pip v && . v/bin/activate");
    await shell.run("exit");
    expect(await output("command -v python; say >/dev/null")).toBe(`${home}/v/bin/python`);
  });

  test("but not the absence of bash", async () => {
    const { shell } = await openShell({ variables: { PATH: "/nowhere" } });
    await expect(shell.run("true")).rejects.toThrow(/Could not start bash.*installed/);
  });
});

describe("state", () => {
  test("restores another shell, and holds no secret or mask", async () => {
    const { shell, spillFolder } = await openShell();
    await shell.run(
      `cd /usr; export A="x'y" B="<$GIVEN_TOKEN>" C='[secret]' NEW_API_KEY=0123456789abcdef PATH=/opt:$PATH`,
    );
    await shell.run(
      `shopt -s extglob\nf() { case $1 in @(a|b)) cat <<E\n}\nE\nesac; }; export -f f; g() { echo ${shellQuote(SECRET)}; }`,
    );
    expect(JSON.stringify(shell.state)).not.toMatch(/0123456789|\[secret]/);
    expect(shell.state.setup).not.toContain(spillFolder);

    const { output } = await openShell({ restore: JSON.parse(JSON.stringify(shell.state)) });
    expect(
      await output(
        "echo $PWD $A ${B-no} ${C-no} ${PATH%%:*} ${#GIVEN_TOKEN}; bash -O extglob -c 'f a'; sh -c say >/dev/null",
      ),
    ).toBe(`/usr x'y no no /opt ${SECRET.length}\n}`);
  });

  test("stays the same object until it changes", async () => {
    const { shell } = await openShell();
    await shell.run("export A=1");
    const before = shell.state;
    await shell.run("ls; B=2; cd .");
    expect(shell.state).toBe(before);
  });

  test("that cannot be restored does not stop the start", async () => {
    const { output, home } = await openShell({ restore: { cwd: "/absent", setup: "exit 1" } });
    expect(await output("pwd")).toBe(home);
  });
});

test("its files are private, hold no secret, and go when it closes", async () => {
  const { shell, output, spillFolder } = await openShell();
  await shell.run(`export COPY=$GIVEN_TOKEN; say "$COPY"; seq 50000; echo "$COPY"`);
  expect(await output(`grep -rlF "$COPY" ${spillFolder}; find ${spillFolder} ! -type l -perm /077`)).toBe("");
  expect(statSync(spillFolder).isDirectory()).toBe(true);
  await shell.close();
  expect(existsSync(spillFolder)).toBe(false);
});

needing("git")("git has an author, and neither pages nor opens an editor", async () => {
  const { shell, output } = await openShell();
  await shell.run("git init -q r; cd r; git config core.editor vi; git config core.pager less");
  expect((await shell.run("git commit -q --allow-empty -m a && git commit -q --amend --allow-empty")).outcome).toEqual(
    exited(),
  );
  await shell.run("git config user.name own; git commit -q --allow-empty -m b");
  expect(await output("git log --format=%an")).toBe("own\nsmith");
});
