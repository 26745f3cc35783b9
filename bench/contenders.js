// How to start each agent runner, unattended, against the scripted model.
// Each entry gets the model's URL and a scratch home, and returns what to spawn.
// `finish` is the reply that ends its run.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BIN, PEERS } from "./support.js";

const TASK = "Carry out the job.";
const peer = (name) => join(PEERS, "node_modules/.bin", name);

function write(file, value) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(value));
  return file;
}

export const CONTENDERS = {
  naisys: (url, home) => ({
    command: BIN,
    args: [
      "run",
      write(join(home, "agent.yaml"), {
        username: "smith",
        title: "Engineer",
        shellModel: "local",
        agentPrompt: TASK,
        tokenMax: 120_000,
        spendLimitDollars: 5,
      }),
    ],
    env: { NAISYS_FOLDER: join(home, "data"), LOCAL_LLM_URL: `${url}/v1`, LOCAL_LLM_NAME: "scripted" },
    finish: { command: "completetask done" },
  }),

  // @mariozechner/pi-coding-agent
  pi(url, home) {
    const scripted = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "none", models: [{ id: "scripted" }] };
    write(join(home, ".pi/agent/models.json"), { providers: { scripted } });
    return {
      command: peer("pi"),
      args: ["--offline", "--provider", "scripted", "--model", "scripted", "-p", TASK],
      env: { PI_TELEMETRY: "0" },
    };
  },

  // @openai/codex
  codex(url, home) {
    mkdirSync(join(home, ".codex"));
    writeFileSync(
      join(home, ".codex/config.toml"),
      `model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n` +
        `[model_providers.scripted]\nname = "scripted"\nbase_url = "${url}/v1"\nwire_api = "responses"\n`,
    );
    return { command: peer("codex"), args: ["exec", "--skip-git-repo-check", "-s", "danger-full-access", TASK] };
  },
};
