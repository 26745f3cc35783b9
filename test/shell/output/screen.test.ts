import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { spawn } from "node-pty";
import { describe, expect, onTestFinished, test } from "vitest";
import { estimateTokens } from "../../../src/base/tokens.js";
import { needing } from "../../support/programs.js";
import { scratchFolder, until } from "../../support/scene.js";
import { lines, recording, SECRET } from "./support.js";

const ENTER = "\x1b[?1049h";

test("a screen comes after earlier output, with no padding", async () => {
  const { recorder, take } = recording();
  recorder.write(Buffer.from(`before\n${ENTER}\x1b[?1h\x1b[9;3Hlower   \x1b[1;1Hone\ntwo`));
  expect([recorder.fullScreen, recorder.applicationKeys]).toEqual([true, true]);
  const text = "before\none\ntwo\n\n  lower";
  expect(await recorder.take({ tokenMax: 4000, ended: false })).toEqual({ text, screen: true });
  expect(await take("\x1b[?1049lafter\n")).toBe("after");
});

test("the emulator answers queries with no take", async () => {
  const { recorder, answers } = recording();
  recorder.write(Buffer.from(`${ENTER}\x1b[5;7H\x1b[6n`));
  await until(() => answers.length > 0, "an answer");
  expect(answers).toEqual(["\x1b[5;7R"]);
});

test("a program that has left its screen gets no late answer", async () => {
  const { take, answers } = recording();
  await take(`${ENTER}\x1b[6n\x1b[?1049l`);
  await recording().peek(`${ENTER}drawn after the query was read`);
  expect(answers).toEqual([]);
});

test("a secret is masked where it wraps or is cut off", async () => {
  const left = "x".repeat(60);
  const text = await recording().peek(`${ENTER}${left}${SECRET}\n${left}${SECRET.slice(0, 19)}>\nend`);
  expect(text).toBe(`${left}[secret]\n${left}[secret]\nend`);
});

test("a screen over the budget keeps its top and its foot", async () => {
  const text = await recording().take(`${ENTER}${lines(23, (i) => `row ${i} of the table`)}Quit?`, { tokenMax: 80 });
  expect(text).toMatch(/^row 1 [^]*\[rows left out\]\n.*\nQuit\?$/);
  expect(estimateTokens(text)).toBeLessThanOrEqual(80);
});

test("a flood on the screen ends as its last rows", async () => {
  expect(await recording().peek(ENTER + lines(400_000, String))).toBe(lines(23, (i) => 399_977 + i).trimEnd());
});

describe.each(["onlcr", "-onlcr"])("with %s", (mode) => {
  function start(command) {
    const cwd = scratchFolder();
    writeFileSync(
      join(cwd, "file"),
      lines(100, (i) => `    line ${i}`),
    );
    const { recorder, peek } = recording({ answer: (bytes) => program.write(bytes) });
    const env = { PATH: process.env.PATH, HOME: cwd, LANG: "C.UTF-8" };
    const size = { cols: 80, rows: 24, name: "xterm-256color" };
    const program = spawn("sh", ["-c", `stty ${mode}; exec ${command}`], { cwd, env, encoding: null, ...size });
    onTestFinished(() => program.kill("SIGKILL"));
    program.onData((chunk) => recorder.write(chunk));
    let text = "";
    const shows = (pattern) =>
      until(
        async () => recorder.fullScreen && pattern.test((text = await peek(""))),
        () => `${pattern} in:\n${text}`,
      );
    return { shows, press: (keys) => program.write(keys) };
  }

  needing("vim")("vim", async () => {
    const { shows, press } = start("vim -u NONE -i NONE -n file");
    await shows(/^ {4}line 1\n {4}line 2\n[^]*"file" 100/);
    press("jjiX\x1bjjiY\x1b6GdG");
    await shows(/^ {4}line 1\n {4}line 2\n {4}Xline 3\n {4}line 4\n {4}Yline 5\n~\n95 fewer lines$/);
  });

  needing("nano")("nano", async () => {
    const { shows, press } = start("nano -I file");
    await shows(/GNU nano.*\n {4}line 1\n {4}line 2\n[^]*\^X Exit/);
    press("\x05\x0eX\x0eY");
    await shows(/\n {4}line 1\n {4}line 2X\n {4}line 3Y\n {4}line 4\n/);
  });

  needing("less")("less", async () => {
    const { shows, press } = start("less file");
    await shows(/^ {4}line 1\n {4}line 2\n[^]*line 23\nfile$/);
    press(" k");
    await shows(/^ {4}line 23\n {4}line 24\n[^]*line 45\n:$/);
  });

  needing("top")("top", async () => {
    const { shows, press } = start("top -d 0.1 -p $$");
    await shows(/^top - .*\nTasks: .*\n%Cpu[^]*PID USER.*\n.* top$/);
    press("t");
    await shows(/^top - .*\nTasks: .*\n%Cpu.*\[[^]*PID USER.*\n.* top$/);
  });

  needing("watch")("watch", async () => {
    const { shows } = start("watch -t -n 0.1 'echo >> n; for i in a b c; do echo row $i $(head -3 n | wc -l); done'");
    await shows(/^row a 3\nrow b 3\nrow c 3$/);
  });
});
