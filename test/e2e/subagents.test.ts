import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { byMarker, inOrder, Scene, until } from "../support/scene.js";
import { turnsOf } from "./team-support.js";

const config = { subagentMax: 3 };

test("a stopped subagent goes on where it was, and with a new task starts anew", async () => {
  const script = byMarker({
    "ROLE-SMITH": inOrder([
      "subagent create a FIRST-TASK; llmail wait",
      "subagent stop SMITH-A; subagent stop 1; subagent start 1; subagent start 1; llmail wait",
      "subagent start 1 SECOND-TASK; llmail wait; subagent list",
    ]),
    "FIRST-TASK": ({ text }) => ({
      command: text.includes("restarted") ? "sleep 0.5; completetask WENT-ON" : "llmail send smith s ready; pause 600",
    }),
    "SECOND-TASK": inOrder([]),
  });
  const { requests } = await new Scene().run(script, { config });
  const lead = turnsOf(requests, "ROLE-SMITH");
  expect(lead[2].latest).toMatch(/is stopped[^]*not running[^]*is running[^]*already running[^]*WENT-ON/);
  expect(lead[3].latest).toMatch(/1 smith-a, \w+: SECOND-TASK/);
});

test("a family resumes after a crash, grandchildren too, and each result comes once", async () => {
  const scene = new Scene();
  const first = byMarker({
    "ROLE-SMITH": inOrder(["subagent create a MIDDLE-TASK; llmail wait"]),
    "MIDDLE-TASK": inOrder(["subagent create b LEAF-TASK; llmail wait"]),
    "LEAF-TASK": () => ({ command: "pause 600" }),
  });
  const { child, ended, requests } = await scene.start(["run", scene.agent(config)], first);
  await until(() => requests.length === 3, "the grandchild's turn");
  child.kill("SIGKILL");
  await ended;

  const passOn = (awaited, own) => (request) => ({
    command: request.text.includes(awaited) ? `completetask ${own}` : "llmail wait",
  });
  const second = byMarker({
    "ROLE-SMITH": passOn("FROM-MIDDLE", "done"),
    "MIDDLE-TASK": passOn("FROM-LEAF", "FROM-MIDDLE"),
    "LEAF-TASK": () => ({ command: "completetask FROM-LEAF" }),
  });
  expect((await scene.run(second, { config })).stdout).toBe("done\n");
  expect((await scene.naisys(["mail", "search"])).stdout.trim().split("\n")).toHaveLength(2);
});

test("a subagent never takes the name of another agent, nor takes its own back from one", async () => {
  const scene = new Scene();
  const other = (username) => scene.naisys(["run", scene.agent({ username }, "other.yaml")]);
  await other("Smith-A");
  const script = byMarker({
    "ROLE-SMITH": inOrder(["subagent create a CHILD-TASK"]),
    "CHILD-TASK": () => ({ command: "pause 600" }),
  });
  await scene.run(script, { config, args: ["--max-turns", "1"], code: 4 });
  expect(readdirSync(join(scene.data, "home")).sort()).toEqual(["Smith-A", "smith", "smith-a-2"]);
  await other("smith-a-2");
  const { turns } = await scene.run(["llmail wait"], { config });
  expect(turns.at(-1).text).toContain("another agent has taken the name smith-a-2");
});

test("the lead's journal does not repeat its subagents' tasks", async () => {
  const scene = new Scene();
  const script = byMarker({
    "ROLE-SMITH": inOrder(['for i in {1..12}; do subagent create w "CHILD-TASK $(seq 9000)"; done']),
    "CHILD-TASK": () => ({ command: "pause 600" }),
  });
  await scene.run(script, { config: { subagentMax: 12 } });
  const database = scene.stored().filter(([file]) => !file.endsWith(".html"));
  const copies = database.reduce((sum, [, text]) => sum + text.split("CHILD-TASK 1").length - 1, 0);
  expect(copies).toBeLessThan(12 * 6);
});
