import { Scene } from "../support/scene.js";

const AT_PROMPT = /debug@naisys:[^\n]*#\s*$/;

export async function open(config, script, env?) {
  const scene = new Scene();
  const terminal = await scene.terminal(`naisys ${scene.agent(config)}; echo ended=$?; sleep 60`, script, env);
  await terminal.shows(/debug@naisys/);
  const after = (pattern) => terminal.shows(new RegExp(`${pattern.source}[^]*${AT_PROMPT.source}`));
  return { scene, after, ...terminal };
}
