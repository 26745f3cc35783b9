import {
  type CallToolResult,
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import type { AgentServices } from "../../agent/builtin.js";
import { workingFolder } from "../../agent/workplace.js";
import { oneLine } from "../../base/text.js";
import { within } from "../../base/time.js";
import type { McpServer } from "../../config/types.js";
import { launchAsAgent } from "../agent-script.js";
import { reasonOf, requireNetwork } from "../network.js";
import { COMPLAINT_LENGTH, ProcessTransport } from "./process-transport.js";

const ANSWER_MS = 60_000;
/** A call may last while it reports progress. */
const CALL_LIMITS = { timeout: 300_000, resetTimeoutOnProgress: true, maxTotalTimeout: 3_600_000 };
const FAREWELL_MS = 1000;
const REASON_WIDTH = 400;

/** One MCP server. It is started or connected to on first use, and again after it has gone away. */
export class Server {
  private client?: Promise<Client>;
  private transport?: Transport;
  private readonly closing = new AbortController();

  constructor(
    readonly name: string,
    private readonly definition: McpServer,
    private readonly agent: AgentServices,
  ) {}

  async tools(signal: AbortSignal): Promise<Tool[]> {
    const list = async (client: Client): Promise<Tool[]> =>
      (await client.listTools(undefined, { signal, timeout: ANSWER_MS })).tools;
    const wasConnected = this.client !== undefined;
    // Listing changes nothing, so it is safe to repeat when an old connection turns out to be dead.
    return this.use(list, signal).catch((error: unknown) => {
      if (!wasConnected || this.client) throw error;
      return this.use(list, signal);
    });
  }

  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const options = { ...CALL_LIMITS, signal, onprogress: () => {} };
    return this.use((client) => client.callTool({ name, arguments: input }, options), signal);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.disconnect();
  }

  private async use<Result>(work: (client: Client) => Promise<Result>, signal: AbortSignal): Promise<Result> {
    if ("url" in this.definition) requireNetwork(this.agent);
    const connecting = (this.client ??= this.connect(AbortSignal.any([signal, this.closing.signal])));
    let client: Client | undefined;
    try {
      client = await connecting;
      // The SDK lists no tools, and does not fail, once its connection has closed.
      if (!client.transport) throw new Error("Connection closed");
      return await work(client);
    } catch (error) {
      const { transport } = this;
      const isTimeout = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
      const isSound = client && (error instanceof ProtocolError || isTimeout || signal.aborted);
      if (!isSound && this.client === connecting) await this.disconnect();
      const { masker } = this.agent;
      const said = !isSound && transport instanceof ProcessTransport ? transport.complaint : "";
      const complaint = masker.mask(said).slice(-COMPLAINT_LENGTH);
      const remedy = client ? "" : ` Check mcpServers.${this.name} in the agent file.`;
      const reason = oneLine(masker.mask(reasonOf(error)), REASON_WIDTH).replace(/\.$/, "");
      throw new Error(`${this.name}: ${reason}.${remedy}\n${complaint}`.trim());
    }
  }

  private async connect(signal: AbortSignal): Promise<Client> {
    const { definition, agent } = this;
    if ("url" in definition) {
      const [url, options] = [new URL(definition.url), { requestInit: { headers: definition.headers } }];
      return this.handshake(new StreamableHTTPClientTransport(url, options), "auto", signal).catch((error: unknown) => {
        // These are how a server says that it has only the protocol's older transport.
        if (!(error instanceof SdkHttpError) || ![400, 404, 405].includes(error.status)) throw error;
        return this.handshake(new SSEClientTransport(url, options), "legacy", signal);
      });
    }
    const cwd = workingFolder(agent.settings, agent.environment);
    const base = launchAsAgent(agent, definition.command, definition.args, cwd);
    const launch = { ...base, env: { ...base.env, ...definition.env } };
    // Some older servers end or hang when asked for their version, so the old handshake comes first.
    return this.handshake(new ProcessTransport(launch), "legacy", signal).catch((error: unknown) => {
      if (!(error instanceof ProtocolError)) throw error;
      return this.handshake(new ProcessTransport(launch), "auto", signal);
    });
  }

  private async handshake(transport: Transport, mode: "auto" | "legacy", signal: AbortSignal): Promise<Client> {
    await this.transport?.close();
    signal.throwIfAborted();
    this.transport = transport;
    const client = new Client({ name: "naisys", version: "1" }, { versionNegotiation: { mode }, logger: {} });
    await client.connect(transport, { signal, timeout: ANSWER_MS });
    return client;
  }

  private async disconnect(): Promise<void> {
    const { transport } = this;
    this.client = this.transport = undefined;
    if (transport instanceof StreamableHTTPClientTransport) {
      await within(FAREWELL_MS, undefined, () => transport.terminateSession()).catch(() => {});
    }
    await transport?.close();
  }
}
