import type { ImageQuality } from "../catalogue.js";
import { usageOf } from "../reply.js";
import type { ImageModel, ImageRequest } from "../types.js";
import type { Connection } from "./adapter.js";
import { withOpenAi } from "./openai-client.js";

export async function generateImage(
  { endpoint, id }: Connection,
  quality: ImageQuality,
  { description, format, signal }: ImageRequest,
): ReturnType<ImageModel["generate"]> {
  const { data, usage } = await withOpenAi(endpoint, signal, (client) =>
    client.images.generate({ model: id, prompt: description, size: "1024x1024", quality, output_format: format }),
  );
  const base64 = data?.[0]?.b64_json;
  if (!base64) throw new Error("it held no image");
  return {
    image: Buffer.from(base64, "base64"),
    usage: usageOf({ inputTokens: usage?.input_tokens, outputTokens: usage?.output_tokens }),
  };
}
