// The adapters against real servers, whose model always gives the same reply.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { resolveModel, resolvePrivateModel } from "../../src/model/resolve.js";
import { needing } from "../support/programs.js";
import { callOf, startLlamaServer, startOllama } from "../support/real-servers.js";
import { Scene } from "../support/scene.js";
import { failureOf, request, resultOf, user, variablesFor } from "./support.js";

const CONTEXT_TOKENS = 8192;
const JOB = "echo $((6*7)) > n.txt; completetask finished";
const settingsFor = (url) => ({ variables: variablesFor(url), contextTokens: CONTEXT_TOKENS });

async function converses(model) {
  // Past Ollama's default context of 4,096.
  const messages = [user("x".repeat(5000))];
  let inputTokens = 5000;
  for (let turn = 0; turn < 3; turn++) {
    const { message, stop, usage } = await model.complete(request({ messages, cacheKey: "k", reasoningEffort: "low" }));
    expect([stop, message.calls]).toMatchObject(["end", [{ name: "shell", input: { command: "echo hi" } }]]);
    expect(usage.inputTokens).toBeGreaterThan(inputTokens);
    inputTokens = usage.inputTokens;
    messages.push(
      message,
      resultOf(message.calls[0]),
      { role: "assistant", text: "", calls: [] },
      user("a"),
      user("b"),
    );
  }
  expect((await model.complete(request({ messages, toolChoice: "none" }))).message.calls).toEqual([]);
  expect((await model.complete(request({ maxOutputTokens: 14 }))).stop).toBe("length");
  let heard = "";
  const { message } = await model.complete(request({ tool: undefined, onText: (text) => (heard += text) }));
  expect(heard).toBe(message.text);
}

async function overflows(model) {
  const failure = await failureOf(model.complete(request({ messages: [user("x".repeat(CONTEXT_TOKENS))] })));
  expect(failure).toMatchObject({ kind: "overflow", details: { mayBeBilled: false } });
}

async function runsAJob(url, shellModel) {
  const scene = new Scene();
  const { stdout } = await scene.run([], { config: { shellModel }, env: { ...variablesFor(url), LOCAL_LLM_NAME: "" } });
  expect([stdout.trim(), readFileSync(join(scene.home, "n.txt"), "utf8")]).toEqual(["finished", "42\n"]);
}

for (const name of ["local", "gpt4o", "claude3sonnet"]) {
  needing("llama-server")(`${name} on llama-server`, async () => {
    const url = await startLlamaServer(callOf("echo hi"), { contextTokens: CONTEXT_TOKENS });
    const model = await resolveModel(name, settingsFor(url));
    await converses(model);
    await overflows(model);
    if (name === "local") expect(model.window).toBe(CONTEXT_TOKENS);
  });
}

for (const name of ["ollama/parrot", "local/parrot"]) {
  needing("ollama")(`${name} on Ollama`, async () => {
    const model = await resolveModel(name, settingsFor(await startOllama({ parrot: callOf("echo hi") })));
    await converses(model);
    await overflows(model);
  });
}

needing("ollama")("Ollama's model without tools is reported, and not preferred", async () => {
  const variables = { OLLAMA_HOST: await startOllama({ parrot: callOf("echo hi"), plain: "Hello there." }) };
  const plain = await resolveModel("ollama/plain", { variables });
  expect((await failureOf(plain.complete(request()))).kind).toBe("noTools");
  expect((await plain.complete(request({ tool: undefined }))).message.text).toBe("Hello there.");
  expect((await resolvePrivateModel({ variables })).name).toBe("ollama/parrot:latest");
});

needing("llama-server")("naisys run does a job on llama-server, through each of three APIs", async () => {
  const url = await startLlamaServer(callOf(JOB));
  for (const name of ["local", "gpt4o", "claude3sonnet"]) await runsAJob(url, name);
});

needing("ollama")("naisys run does a job on Ollama, with tools and without", async () => {
  const url = await startOllama({ parrot: callOf(JOB), plain: `\`\`\`bash\n${JOB}\n\`\`\`` });
  for (const name of ["ollama/parrot", "ollama/plain"]) await runsAJob(url, name);
});
