import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { needing } from "../support/programs.js";
import { billed, isAlive, KEYS, PRICED, Scene, until } from "../support/scene.js";

const sh = (id, command, more = {}) => ({ id, text: `do ${id}`, tool: "shell", input: { command }, ...more });
const plan = (...steps) => ({ text: JSON.stringify({ steps }) });
const replies =
  (...list) =>
  () =>
    list.shift() ?? { text: "SUMMARY" };
const GIVE_UP = { text: '{"answer":"NO-WAY"}' };
const RUN = ["plan", "--yes", "--model", "local"];
const ASK = { id: "q", text: "ask", tool: "Ask User", input: { question: "Which city?" } };
const read = (scene, name) => readFileSync(join(scene.folder, name), "utf8");
const has = (scene, name) => existsSync(join(scene.folder, name));
const planFiles = (scene) => scene.stored().filter(([file]) => file.includes("/plans/"));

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

/** Starts a plan, and waits until its second step hangs. That step goes through once the file `go` exists. */
async function hanging(scene, goal = "goal") {
  const steps = plan(
    sh("a", "echo a >> log; mkdir sub; cd sub; export N=7"),
    sh("b", "echo b >> ../log; [ -e ../go ] || sh -c 'echo $$ > ../pid; exec sleep 600'"),
    sh("c", "echo c$N >> ../log"),
  );
  const run = await scene.start([...RUN, goal], replies(steps));
  await until(() => has(scene, "pid") && read(scene, "pid"), "the second step");
  scene.write("go", "");
  return { ...run, pid: Number(read(scene, "pid")) };
}

describe("resuming", () => {
  test.each([
    ["SIGKILL", "SIGKILL"],
    ["SIGTERM", 143],
  ])("after %s repeats no finished step, and retries only when told to", async (signal, ending) => {
    const scene = new Scene();
    const { child, ended, pid } = await hanging(scene, `use ${KEYS.OPENAI_API_KEY}`);
    const twin = await scene.naisys([...RUN, "--resume", "--retry"], replies());
    expect([twin.code, twin.stderr]).toEqual([2, expect.stringContaining("already running")]);
    child.kill(signal);
    expect((await ended).code).toBe(ending);
    await until(() => !isAlive(pid), "the step's end");

    expect(planFiles(scene)).toHaveLength(2);
    for (const [file, content] of planFiles(scene)) {
      expect([statSync(file).mode & 0o777, statSync(dirname(file)).mode & 0o777]).toEqual([0o600, 0o700]);
      expect(content).not.toContain(KEYS.OPENAI_API_KEY);
    }
    const asked = await scene.naisys([...RUN, "--resume"], replies());
    expect([asked.code, asked.stderr, read(scene, "log")]).toEqual([2, expect.stringContaining("--retry"), "a\nb\n"]);
    const { code, requests } = await scene.naisys(["plan", "--yes", "--resume", "--retry"], replies());
    expect([code, requests.length, read(scene, "log")]).toEqual([0, 1, "a\nb\nb\nc7\n"]);
    expect(requests[0].url).toContain("chat/completions");
  });

  test("passes over a line that a crash cut short, and refuses a ruined file", async () => {
    const scene = new Scene();
    await scene.naisys([...RUN, "goal"], replies(plan(ASK)));
    const [file, content] = planFiles(scene).find(([path]) => path.endsWith("state"));
    const name = file.slice(scene.folder.length);
    scene.write(name, "{}");
    expect((await scene.naisys([...RUN, "--resume"], replies())).stderr).toContain("damaged");
    scene.write(name, `${content}\n{"flags":{`);
    expect((await scene.naisys([...RUN, "--resume", "Oslo"], replies())).code).toBe(0);
  });

  needing("tmux")("asks at a terminal before it retries", async () => {
    const scene = new Scene();
    const { child, ended } = await hanging(scene);
    child.kill("SIGKILL");
    await ended;
    const { shows, type } = await scene.terminal("naisys plan --resume --yes; echo code $?; cat", replies());
    await shows(/was interrupted[^]*\n>/);
    type("yes");
    await shows(/code 0/);
    expect(read(scene, "log")).toBe("a\nb\nb\nc7\n");
  });
});

describe("money and an agent's settings", () => {
  const spent = async (scene, ...args) =>
    JSON.parse((await scene.naisys(["cost", ...args, "--json"])).stdout).totalDollars;

  test("with no agent, each plan has a limit of its own, kept on resuming, and its spend is on record", async () => {
    const scene = new Scene();
    const args = ["plan", "--yes", "--model", "anthropic/claude-sonnet-5-6", "--spend-limit", "0.05"];
    const dear = () => replies({ ...plan(sh("a", "echo a >> log")), outputTokens: 1e6 });
    for (const attempt of [1, 2]) {
      const { code, stderr, requests } = await scene.naisys([...args, `goal ${attempt}`], dear());
      expect([code, requests.length, stderr]).toEqual([3, 1, expect.stringContaining("Raise --spend-limit")]);
    }
    expect((await scene.naisys(["plan", "--yes", "--resume"], replies())).code).toBe(3);
    expect(await spent(scene)).toBeGreaterThan(0.05);
    expect(await spent(scene)).toBeLessThanOrEqual(0.1);
    expect((await scene.naisys(["plan", "--yes", "--resume", "--spend-limit", "1"], replies())).code).toBe(0);
    expect(read(scene, "log")).toBe("a\na\n");
  });

  test("an agent lends its prompt, variables and home, and pays from its own account", async () => {
    const scene = new Scene();
    const file = scene.agent({ ...PRICED, spendLimitDollars: 0.1, shellEnv: { MY_TOKEN: "tok-8d21c7f0aa55" } });
    const args = ["plan", "--yes", "--agent", file, "goal"];
    const steps = plan(sh("a", 'echo "$MY_TOKEN:$OPENAI_API_KEY:$HOME" | tee out'));
    const { code, stderr, requests } = await scene.naisys(args, replies(steps, { text: "done", outputTokens: 1e6 }));
    expect([code, read(scene, "out")], stderr).toEqual([0, `tok-8d21c7f0aa55::${scene.home}\n`]);
    expect(requests[0].text).toContain("ROLE-SMITH");
    expect(stderr + requests[1].text).not.toContain("8d21c7f0aa55");
    expect(await spent(scene, "smith")).toBeCloseTo(billed(requests), 8);
    const again = await scene.naisys(args, replies());
    expect([again.code, again.requests.length]).toEqual([3, 0]);
  });

  test("its guard sees each command with the results in it", async () => {
    const scene = new Scene();
    const verdict = (allow) => ({ text: JSON.stringify({ allow, reason: "GUARD-REASON" }) });
    const script = replies(
      plan(sh("a", "echo out$((1+1))"), sh("b", "touch {{a}}")),
      verdict(true),
      verdict(false),
      GIVE_UP,
    );
    const { code, requests } = await scene.naisys(
      ["plan", "--yes", "--agent", scene.agent({ commandProtection: "auto" }), "goal"],
      script,
    );
    expect([code, has(scene, "out2")]).toEqual([5, false]);
    expect(requests[2].text).toContain("out2");
    expect(requests[3].text).toContain("GUARD-REASON");
  });

  test("--yes does not stand in for manual protection", async () => {
    const scene = new Scene();
    const { code, requests } = await scene.naisys(
      ["plan", "--yes", "--agent", scene.agent({ commandProtection: "manual" }), "goal"],
      replies(),
    );
    expect([code, requests.length]).toEqual([2, 0]);
  });

  needing("bwrap")("its sandbox holds the steps, and hides the saved plan", async () => {
    const scene = new Scene();
    const other = new Scene();
    const file = scene.agent({ sandbox: true });
    const steps = plan(
      sh("a", `touch ${other.folder}/out; find data -name state; echo ok`),
      sh("b", "echo {{a}} > out"),
    );
    const { code, stderr } = await scene.naisys(["plan", "--yes", "--agent", file, "goal"], replies(steps), {
      env: { HOME: other.folder },
    });
    expect([code, read(scene, "out"), readdirSync(other.folder)], stderr).toEqual([0, "ok\n", []]);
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
