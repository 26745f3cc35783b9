import type { AgentServices, BuiltinFactory } from "../agent/builtin.js";
import type { Painter } from "./genimg/painter.js";

function whyDisabled({ settings, sandbox }: AgentServices): string | undefined {
  if (!settings.imageModel) return "Not enabled. Set imageModel in the agent file.";
  // A description could carry any file's content to another service.
  return sandbox?.network === false ? "Not enabled without a network. Set sandbox.network to true." : undefined;
}

export const genimg: BuiltinFactory = (agent) => {
  const { imageModel } = agent.settings;
  let painter: Promise<Painter> | undefined;
  return {
    name: "genimg",
    summary: "genimg '<description>' <path>: make an image",
    help: "genimg '<description>' <path>\nMakes a 1024x1024 image, which costs money. The path ends in .png, .jpg or .webp, and its folder must exist.",
    disabled: whyDisabled(agent),
    async run(call) {
      painter ??= import("./genimg/painter.js").then(({ Painter }) => new Painter(agent, imageModel ?? ""));
      return (await painter).paint(call);
    },
  };
};
