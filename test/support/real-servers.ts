// A real llama-server and a real Ollama on loopback, each serving a model that always gives one reply.
import { execFile, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { freePort } from "./loopback.js";
import { parrotGguf } from "./parrot-gguf.js";
import { scratchFolder, until } from "./scene.js";

const OLLAMA_TEMPLATE = `{{ if .Tools }}<|im_start|>system
<tools>{{ range .Tools }}{{ . }}{{ end }}</tools><|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

/** The reply that both servers read as a call of the shell tool. */
export const callOf = (command) =>
  `<tool_call>\n{"name": "shell", "arguments": {"command": ${JSON.stringify(command)}}}\n</tool_call>`;

/** Runs a server until the test ends, and waits until `readyUrl` answers. */
async function serve(program, args, env, readyUrl) {
  // Its own process group, since Ollama starts a process for each model.
  const child = spawn(program, args, { env, detached: true, stdio: ["ignore", "ignore", "pipe"] });
  onTestFinished(() => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-Number(child.pid), "SIGKILL");
  });
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-2000)));
  const answers = async () => (await fetch(readyUrl).catch(() => undefined))?.ok;
  await until(answers, () => `${program} answered:\n${log}`);
}

/** Resolves with its origin. */
export async function startLlamaServer(reply, { contextTokens = 32_768 } = {}) {
  const folder = scratchFolder();
  const file = join(folder, "parrot.gguf");
  writeFileSync(file, parrotGguf(reply));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const args = `--host 127.0.0.1 --port ${port} --jinja -c ${contextTokens} -np 1 -t 1`.split(" ");
  await serve("llama-server", ["-m", file, ...args], { PATH: process.env.PATH, HOME: folder }, `${url}/health`);
  return url;
}

/** Serves a model for each `name: reply`. One whose name starts with `plain` has no tools. Resolves with its origin. */
export async function startOllama(replies) {
  const folder = scratchFolder();
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = { PATH: process.env.PATH, HOME: folder, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1" };
  await serve("ollama", ["serve"], env, `${url}/api/version`);
  for (const [name, reply] of Object.entries(replies)) {
    const template = name.startsWith("plain") ? "{{ range .Messages }}{{ .Content }}\n{{ end }}" : OLLAMA_TEMPLATE;
    writeFileSync(join(folder, "parrot.gguf"), parrotGguf(reply));
    writeFileSync(
      join(folder, "Modelfile"),
      `FROM ./parrot.gguf\nPARAMETER num_thread 1\nTEMPLATE """${template}"""\n`,
    );
    await promisify(execFile)("ollama", ["create", name], { cwd: folder, env });
  }
  return url;
}
