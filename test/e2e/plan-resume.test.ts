import { statSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { ASK, has, plan, planFiles, RUN, read, replies, sh } from "../plan/command-support.js";
import { needing } from "../support/programs.js";
import { isAlive, KEYS, Scene, until } from "../support/scene.js";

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
