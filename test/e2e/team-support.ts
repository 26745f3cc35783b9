import { byRole, Scene } from "../support/scene.js";

const member = (scene, name, config?) =>
  scene.agent({ username: name, title: `${name}-title`, agentPrompt: `ROLE-${name}.`, ...config }, `team/${name}.yaml`);
export const turnsOf = (requests, marker) => requests.filter(({ tool, text }) => tool && text.includes(marker));

export async function runTeam(scripts, configs = {}) {
  const scene = new Scene();
  for (const name of Object.keys(scripts)) member(scene, name, configs[name]);
  const run = await scene.naisys(["run", "team"], byRole(scripts));
  return {
    ...run,
    scene,
    seenBy: (name) =>
      turnsOf(run.requests, `ROLE-${name}.`)
        .slice(1)
        .map(({ latest }) => latest),
  };
}
