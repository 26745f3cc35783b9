import { UsageError } from "../base/errors.js";
import type { AgentDefinition, Environment } from "../config/types.js";
import { checkModel, resolveModel } from "../model/resolve.js";
import type { Model, ModelSettings } from "../model/types.js";

/** An agent's models by name, each resolved once. */
export class Models {
  private readonly resolved = new Map<string, Promise<Model>>();
  private readonly settings: ModelSettings;

  constructor(
    private readonly definition: AgentDefinition,
    { variables }: Environment,
    private readonly onNotice: (text: string) => void,
  ) {
    const { modelPrices, tokenMax, replyTokenMax } = definition.settings;
    const contextTokens = tokenMax + replyTokenMax;
    this.settings = { variables, prices: modelPrices, contextTokens, directory: definition.directory, onNotice };
  }

  readonly get = (name: string): Promise<Model> => {
    const model = this.resolved.get(name) ?? resolveModel(name, this.settings);
    this.resolved.set(name, model);
    model.catch(() => this.resolved.delete(name));
    return model;
  };

  /** The job may never need the web or image model, so at the start a missing key for one is only a warning. */
  checkOptional(): void {
    const { webModel, shellModel, imageModel } = this.definition.settings;
    const web = webModel === shellModel ? undefined : checkModel(webModel, this.settings, "text");
    const image = imageModel === undefined ? undefined : checkModel(imageModel, this.settings, "image");
    const errors = [web, image].flatMap((check) => check?.errors ?? []);
    if (errors.length > 0) throw new UsageError(errors.join("\n"));
    for (const warning of [web, image].flatMap((check) => check?.warnings ?? [])) this.onNotice(warning);
  }
}
