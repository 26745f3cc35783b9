import type { Endpoint } from "../endpoint.js";
import type { RawReply } from "../reply.js";
import type { ModelRequest } from "../types.js";

export interface Connection {
  endpoint: Endpoint;
  /** The provider's own name for the model. */
  id: string;
  /** The context to ask the server for, where it allocates one on request. */
  contextTokens?: number;
}

/** Sends one request, whose messages are a `portableHistory`, and reads its stream. */
export type Complete = (request: ModelRequest) => Promise<RawReply>;

export interface Adapter {
  connect(this: void, connection: Connection): Complete;
}
