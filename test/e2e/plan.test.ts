import { describe, expect, test } from "vitest";
import { ASK, GIVE_UP, has, plan, planFiles, RUN, read, replies, sh } from "../plan/command-support.js";
import { needing } from "../support/programs.js";
import { KEYS, Scene } from "../support/scene.js";

describe("with no terminal", () => {
  test("steps share one shell in this folder, in order, on two model calls", async () => {
    const scene = new Scene();
    scene.write("MARKER-FILE", "");
    const steps = plan(sh("a", "mkdir sub && cd sub && export N=7"), sh("b", "echo $N ~ > made; echo SHOWN"));
    const { code, stdout, stderr, requests } = await scene.naisys([...RUN, "GOAL", "TEXT"], replies(steps));
    expect([code, stdout, requests.length], stderr).toEqual([0, "SUMMARY\n", 2]);
    expect(read(scene, "sub/made")).toBe(`7 ${scene.folder}\n`);
    expect(requests[0].text).toMatch(/MARKER-FILE[^]*GOAL TEXT/);
    expect(stderr).toMatch(/\[x\] b: do b\n +SHOWN/);
    expect(planFiles(scene)).toEqual([]);
  });

  test("a result is a step's exact standard output, and stays one word", async () => {
    const scene = new Scene();
    const text = `a\tb  'c' $(touch ran)\r\n${"same\n".repeat(20_000)}é `;
    scene.write("in", `${text}\n`);
    const steps = plan(
      sh("a", "echo warning >&2; cat in; exit 0"),
      sh("b", "printf %s '{{a}}' > one; cat > two <<'E'\n{{a}}\nE"),
    );
    const { code, stderr } = await scene.naisys([...RUN, "goal"], replies(steps));
    expect(code, stderr).toBe(0);
    expect([read(scene, "one") === text, read(scene, "two") === `${text}\n`, has(scene, "ran")]).toEqual([
      true,
      true,
      false,
    ]);
  });

  test.each([
    ["too large", [plan(sh("a", "seq 300000"), sh("b", "echo {{a}} > out"))], /over 1 MB/],
    ["not UTF-8", [plan(sh("a", "printf 'caf\\351'"), sh("b", "echo {{a}} > out"))], /not UTF-8/],
    ["masked", [plan(sh("a", "cat key"), sh("b", "echo {{a}} > out"))], /stands for a value that was masked/],
    [
      "from a failure",
      [plan(sh("a", "set -e; echo OUT$((1+1)); false"), sh("b", "echo {{a}} > out"))],
      /OUT2\n\[exit 1\]/,
    ],
    [
      "cut",
      [plan(sh("a", "seq 90000"), sh("f", "false")), plan(sh("b", "echo {{a}} > out"))],
      /only a part of \{\{a\}\}/,
    ],
  ])("a result that is %s goes into no command", async (_kind, plans, told) => {
    const scene = new Scene();
    scene.write("key", KEYS.OPENAI_API_KEY);
    const { code, requests } = await scene.naisys([...RUN, "goal"], replies(...plans, GIVE_UP));
    expect([code, has(scene, "out")]).toEqual([5, false]);
    expect(requests.at(-1).text).toMatch(told);
  });

  test("independent steps run together, in copies of the shell", async () => {
    const scene = new Scene();
    const meet = (id, other) =>
      sh(id, `touch ${id}; until [ -e ${other} ]; do sleep 0.02; done; cd /; echo $N`, { independent: true });
    const steps = plan(sh("set", "export N=7"), meet("x", "y"), meet("y", "x"), sh("end", "echo {{x}}{{y}} > out"));
    const { code, stderr } = await scene.naisys([...RUN, "goal"], replies(steps));
    expect([code, read(scene, "out")], stderr).toEqual([0, "77\n"]);
  });

  test("a plan can look first and write the rest afterwards", async () => {
    const scene = new Scene();
    const look = plan(sh("a", "echo SEEN$((1+1))"), { id: "r", text: "decide", tool: "replan" });
    const { code, requests } = await scene.naisys([...RUN, "goal"], replies(look, plan(sh("b", "echo {{a}} > out"))));
    expect([code, requests.length, read(scene, "out")]).toEqual([0, 3, "SEEN2\n"]);
  });

  test.each([
    ["waits for input", "trap 'exit 0' INT TERM; read -p 'Sure? ' x", [], /Sure\?[^]*killed: waiting for input/],
    ["runs too long", "sleep 600", ["--step-timeout", "0.5"], /killed: still running after 0.5s/],
  ])("a step that %s fails", async (_kind, command, flags, told) => {
    const scene = new Scene();
    const script = replies(plan(sh("a", command), sh("b", "touch out")), GIVE_UP);
    const { code, stderr, requests } = await scene.naisys([...RUN, ...flags, "goal"], script);
    expect([code, has(scene, "out")]).toEqual([5, false]);
    for (const text of [stderr, requests[1].text]) expect(text).toMatch(told);
  });

  test("--dry-run prints a plan that --from runs once edited", async () => {
    const scene = new Scene();
    const dry = await scene.naisys(
      ["plan", "--dry-run", "--model", "local", "GOAL-TEXT"],
      replies(plan(sh("a", "touch one"))),
    );
    expect([dry.code, JSON.parse(dry.stdout)]).toEqual([0, { goal: "GOAL-TEXT", steps: [sh("a", "touch one")] }]);
    scene.write("plan.json", `\ufeff${dry.stdout.replace("one", "two").replaceAll("\n", "\r\n")}`);
    const { code, requests } = await scene.naisys([...RUN, "--from", "plan.json"], replies());
    expect([code, requests.length, has(scene, "one"), has(scene, "two")]).toEqual([0, 1, false, true]);
    expect(requests[0].text).toContain("GOAL-TEXT");
  });

  test.each([
    [["plan", "goal"], "", /Add --yes/],
    [RUN, "", /Give a goal/],
    [["plan", "install", "it", "with", "apt", "-y"], "", /Put the goal in quotes/],
    [[...RUN, "--resume"], "", /no unfinished plan/],
    [[...RUN, "--max-steps", "1.5", "goal"], "", /whole number/],
    [[...RUN, "--from", "missing.json"], "", /Cannot use the plan missing.json/],
    [[...RUN, "--from", "p.json"], "{", /Cannot use the plan p.json/],
    [[...RUN, "--from", "p.json"], plan({ id: "a", text: "t", tool: "shell", inptu: {} }).text, /unknown key "inptu"/],
    [[...RUN, "--from", "p.json"], plan(sh("a", "echo {{a}}")).text, /cycle a → a/],
  ])("wrong usage is refused before any call: %j", async (args, file, message) => {
    const scene = new Scene();
    scene.write("p.json", file);
    const { code, stderr, requests } = await scene.naisys(args, replies());
    expect([code, requests.length, stderr]).toEqual([2, 0, expect.stringMatching(message)]);
  });

  test("too many steps end with 4", async () => {
    const { code, stderr } = await new Scene().naisys(
      [...RUN, "--max-steps", "1", "goal"],
      replies(plan(sh("a", "true"), sh("b", "true"))),
    );
    expect([code, stderr]).toEqual([4, expect.stringContaining("Raise --max-steps")]);
  });

  test("a model's words cannot command the terminal", async () => {
    const steps = plan(sh("a", "true # \x1b[2K", { text: "\x1b]0;title\x07" }));
    const { stdout, stderr } = await new Scene().naisys([...RUN, "goal"], replies(steps, { text: "\x1b[2Jdone" }));
    expect([stdout, stderr.includes("\x1b")]).toEqual(["^[[2Jdone\n", false]);
  });

  test("a question stops the run, and --resume takes its answer", async () => {
    const scene = new Scene();
    const asked = await scene.naisys([...RUN, "goal"], replies(plan(ASK, sh("b", "echo {{q}} > out"))));
    expect([asked.code, asked.stderr]).toEqual([2, expect.stringContaining("Which city?")]);
    expect((await scene.naisys([...RUN, "--resume"], replies())).code).toBe(2);
    expect((await scene.naisys([...RUN, "--resume", "Oslo"], replies())).code).toBe(0);
    expect(read(scene, "out")).toBe("Oslo\n");
  });
});

describe("at a terminal", () => {
  const open = (scene, flags, ...list) =>
    scene.terminal(`naisys plan --model local ${flags} goal; echo code $?; cat`, replies(...list));

  needing("tmux")("nothing runs before a yes, and the checklist is redrawn in place", async () => {
    const scene = new Scene();
    const steps = plan(ASK, sh("a", "echo {{q}} > out; until [ -e go ]; do sleep 0.02; done"), sh("b", "true"));
    const { shows, type, screen } = await open(scene, "", steps);
    await shows(/\$ echo \{\{q\}\} > out[^]*Run it\? \[y\/N\]/);
    type("y");
    await shows(/Which city\?\n>/);
    type("Oslo");
    await shows(/1 of 3 done\n\[x\] q: ask\n\[>\] a: do a \(still running, \d+s\)\n\[ \] b/);
    scene.write("go", "");
    await shows(/3 of 3 done[^]*SUMMARY\ncode 0/);
    expect([screen().match(/of 3 done/g).length, read(scene, "out")]).toEqual([1, "Oslo\n"]);
  });

  needing("tmux")("a repaired plan needs its own yes", async () => {
    const scene = new Scene();
    const { shows, type } = await open(scene, "", plan(sh("a", "false")), plan(sh("b", "touch out")));
    await shows(/Run it\?/);
    type("y");
    await shows(/Repaired plan[^]*touch out\nRun it\?/);
    type("");
    await shows(/declined[^]*code 1/);
    expect(has(scene, "out")).toBe(false);
  });

  needing("tmux")("a waiting program gets the user's line, and a password is not shown", async () => {
    const scene = new Scene();
    const { shows, type, screen, requests } = await open(
      scene,
      "--yes",
      plan(sh("a", "read -sp 'Word: ' w; echo $w > out")),
    );
    await shows(/waiting for input[^]*Word:\s*\n>/);
    type("swordfish");
    await shows(/code 0/);
    expect(read(scene, "out")).toBe("swordfish\n");
    expect(screen() + requests[1].text).not.toContain("swordfish");
  });

  needing("tmux")("manual protection asks for each command, and Ctrl-C there interrupts no step", async () => {
    const scene = new Scene();
    const flags = `--yes --agent ${scene.agent({ commandProtection: "manual" })}`;
    const { shows, type, press } = await open(scene, flags, plan(sh("a", "touch one"), sh("b", "touch two")));
    await shows(/touch one\nAllow/);
    type("y");
    await shows(/touch two\nAllow/);
    press("C-c");
    await shows(/\[x\] a: do a\n\[ \] b: do b\nnaisys: Cancelled[^]*code 130/);
    expect([has(scene, "one"), has(scene, "two")]).toEqual([true, false]);
  });
});
