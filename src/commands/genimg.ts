import type { BuiltinFactory } from "../agent/builtin.js";
import type { Painter } from "./genimg/painter.js";

export const genimg: BuiltinFactory = (agent) => {
  const { imageModel } = agent.settings;
  let painter: Promise<Painter> | undefined;
  return {
    name: "genimg",
    summary: "genimg '<description>' <path>: make an image",
    help: "genimg '<description>' <path>\nMakes a 1024x1024 image, which costs money. The path ends in .png, .jpg or .webp, and its folder must exist.",
    disabled: imageModel ? undefined : "Not enabled. Set imageModel in the agent file.",
    async run(call) {
      painter ??= import("./genimg/painter.js").then(({ Painter }) => new Painter(agent, imageModel ?? ""));
      return (await painter).paint(call);
    },
  };
};
