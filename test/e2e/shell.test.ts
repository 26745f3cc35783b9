import { existsSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { pidsIn } from "../shell/support.js";
import { isAlive, Scene, until } from "../support/scene.js";

const JOBS = `echo $$ $PPID > pids
nohup sleep 300 & echo $! >> pids
sleep 300 & echo $! >> pids; disown
(sh -c 'trap "" HUP TERM; echo $$ >> pids; exec sleep 300' &)
setsid sh -c 'echo $$ > detached; exec sleep 60'
seq 50000`;

test.each(["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP"])("after %s only what setsid detached is left", async (signal) => {
  const scene = new Scene();
  const { child, ended, requests } = await scene.start(
    ["run", scene.agent()],
    [JOBS, "sh -c 'echo $$ >> pids; exec sleep 300'"],
  );
  await until(() => pidsIn(scene.home, "pids").length === 6 && pidsIn(scene.home, "detached").length, "all started");
  const spillFolder = dirname(/(?<![\w:~])\/[\w./-]+\w/.exec(requests.at(-1).latest)[0]);
  expect(readdirSync(spillFolder)).not.toEqual([]);

  child.kill(signal);
  await ended;
  await until(() => !pidsIn(scene.home, "pids").some(isAlive), "its processes ended");
  await until(() => !existsSync(spillFolder), "its files went");
  const [detached] = pidsIn(scene.home, "detached");
  expect(isAlive(detached)).toBe(true);
  process.kill(detached);
});

test("the model hears of questions, background output and restarts", async () => {
  const { seen } = await new Scene().run([
    "{ until [ -e go ]; do sleep 0.01; done; echo job-$((1+1)); touch printed; } &",
    "read -p 'name? ' name; touch go; until [ -e printed ]; do sleep 0.01; done; sleep 0.2; export NAME=$name; exit 3",
    "Ann",
    "echo hi-$NAME",
  ]);
  expect(seen[1]).toContain("waiting for input");
  expect(seen[2]).toContain("shell restarted");
  expect(seen[2] + seen[3]).toContain("job-2");
  expect(seen[3]).toContain("hi-Ann");
});
