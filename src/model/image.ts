import { IMAGE_ALIASES, IMAGE_TOKEN_BOUNDS } from "./catalogue.js";
import type { Endpoint } from "./endpoint.js";
import { toModelError } from "./failures.js";
import { costOf, worstCostOf } from "./pricing.js";
import type { Target } from "./target.js";
import type { ImageModel, Price } from "./types.js";

const PROMPT_FRAME_TOKENS = 256;

/** Size and quality are always set, since the price depends on them. */
export function imageModel({ name, id, written }: Target, endpoint: Endpoint, price: Price): ImageModel {
  const quality = IMAGE_ALIASES.get(written.trim().toLowerCase())?.quality ?? "medium";
  return {
    name,
    cost: (usage) => costOf({ price }, usage),
    worstCost({ description }) {
      const inputTokens = PROMPT_FRAME_TOKENS + Buffer.byteLength(description);
      return worstCostOf({ price }, { inputTokens, outputTokens: IMAGE_TOKEN_BOUNDS[quality], cached: false });
    },
    async generate(request) {
      const { generateImage } = await import("./adapters/images.js");
      try {
        return await generateImage({ endpoint, id }, quality, request);
      } catch (error) {
        request.signal?.throwIfAborted();
        throw toModelError(error, name, endpoint);
      }
    },
  };
}
