import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { GIVE_UP, has, plan, read, replies, sh } from "../plan/command-support.js";
import { needing } from "../support/programs.js";
import { billed, PRICED, Scene } from "../support/scene.js";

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
