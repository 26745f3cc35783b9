import { randomUUID } from "node:crypto";
import { extname } from "node:path";
import type { AgentServices } from "../../agent/builtin.js";
import { formatDollars, toDollars } from "../../base/money.js";
import { resolveImageModel } from "../../model/resolve.js";
import type { ImageModel, ImageRequest } from "../../model/types.js";
import type { BuiltinCall } from "../../shell/types.js";
import { absolutePath, runAsAgent } from "../agent-script.js";
import IMAGE_FILE from "./image-file.sh";

const FORMATS: Record<string, ImageRequest["format"]> = {
  ".png": "png",
  ".jpg": "jpeg",
  ".jpeg": "jpeg",
  ".webp": "webp",
};

/** Makes one agent's images. All that can be found wrong with a request is found before it is paid for. */
export class Painter {
  private model?: ImageModel;
  /** Such as that an alias runs its successor; shown with the next image. */
  private readonly notices: string[] = [];

  constructor(
    private readonly agent: AgentServices,
    private readonly modelName: string,
  ) {}

  async paint({ args, cwd, signal }: BuiltinCall): Promise<string> {
    const { agent } = this;
    const [description, written] = args;
    if (!description?.trim() || !written || args.length > 2) throw new Error("Usage: genimg '<description>' <path>");
    const format = written.endsWith("/") ? undefined : FORMATS[extname(written).toLowerCase()];
    if (!format) throw new Error("The path must end in .png, .jpg or .webp.");
    const model = (this.model ??= resolveImageModel(this.modelName, {
      variables: agent.environment.variables,
      prices: agent.settings.modelPrices,
      onNotice: (text) => this.notices.push(text),
    }));

    const path = absolutePath(agent, written, cwd);
    const draft = `.genimg-${randomUUID()}`;
    const step = (name: string, input?: Buffer): Promise<Buffer> =>
      runAsAgent(agent, IMAGE_FILE, { args: [name, path, draft], input });
    await step("probe");
    await step("confirm");
    const { image, cost } = await agent.during("making an image", () =>
      agent.gate.generateImage(model, { description, format, signal }),
    );
    await step("save", image);
    return [...this.notices.splice(0), `Saved ${path} (${formatDollars(toDollars(cost))})`].join("\n");
  }
}
