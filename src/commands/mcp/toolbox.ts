import type { Tool } from "@modelcontextprotocol/client";
import type { AgentServices } from "../../agent/builtin.js";
import { messageOf } from "../../base/errors.js";
import { likelyMeant } from "../../base/spelling.js";
import { isObject, printable } from "../../base/text.js";
import type { BuiltinCall } from "../../shell/types.js";
import { Server } from "./server.js";
import { describe, resultText, summarise } from "./wording.js";

const USAGE = "Usage: mcp list [server] | describe <tool> | call [--json] <tool> '<json>'";

interface Offer {
  server: Server;
  tool: Tool;
}

const fullName = ({ server, tool }: Offer): string => `${server.name}.${tool.name}`;

/** The tools of all of one agent's MCP servers. */
export class Toolbox {
  private readonly servers: Server[];

  constructor(private readonly agent: AgentServices) {
    this.servers = Object.entries(agent.settings.mcpServers).map(([name, server]) => new Server(name, server, agent));
  }

  async run(call: BuiltinCall): Promise<string> {
    try {
      return printable(await this.agent.during("using MCP", () => this.answer(call)));
    } catch (error) {
      throw new Error(printable(messageOf(error)));
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.close()));
  }

  private async answer(call: BuiltinCall): Promise<string> {
    const { args, signal } = call;
    const [action, name, json, ...extra] = args.filter((word) => word !== "--json");
    if (action === "list" && json === undefined) return this.list(name, signal);
    if (action === "describe" && name && json === undefined) return describe((await this.find(name, signal)).tool);
    if (action !== "call" || !name || extra.length > 0) throw new Error(USAGE);
    const input = parseInput(json ?? (await call.readInput()) ?? "");
    const { server, tool } = await this.find(name, signal);
    const result = await server.call(tool.name, input, signal);
    const output = args.includes("--json") ? JSON.stringify(result) : resultText(result);
    if (result.isError) throw new Error(output || `${name} failed.`);
    return output;
  }

  private async list(only: string | undefined, signal: AbortSignal): Promise<string> {
    const servers = this.servers.filter(({ name }) => only === undefined || name === only);
    if (servers.length === 0) throw new Error(`The servers are: ${this.servers.map(({ name }) => name).join(", ")}.`);
    const { offers, failures } = await gather(servers, signal);
    if (failures.length === servers.length) throw new Error(failures.join("\n"));
    const lines = offers.map((offer) =>
      summarise(offer.tool, this.servers.length > 1 ? fullName(offer) : offer.tool.name),
    );
    return [...lines, ...failures, lines.length > 0 ? "(mcp describe <tool> has details)" : "(No tools.)"].join("\n");
  }

  /** A full name starts only its own server. A short one must ask them all, lest it mean two tools. */
  private async find(name: string, signal: AbortSignal): Promise<Offer> {
    const named = this.servers.filter((server) => name.startsWith(`${server.name}.`));
    const { offers, failures } = await gather(named.length > 0 ? named : this.servers, signal);
    const exact = offers.find((offer) => fullName(offer) === name);
    const [first, ...others] = exact ? [exact] : offers.filter(({ tool }) => tool.name === name);
    if (!first) {
      const meant = likelyMeant(
        name,
        offers.flatMap((offer) => [offer.tool.name, fullName(offer)]),
      );
      const remedy = meant ? `Did you mean ${meant}?` : "See mcp list.";
      throw new Error(failures.join("\n") || `There is no tool ${name}. ${remedy}`);
    }
    if (others.length > 0) throw new Error(`Say which: ${[first, ...others].map(fullName).join(" or ")}.`);
    return first;
  }
}

/** One server that fails does not hide the others' tools. */
async function gather(servers: Server[], signal: AbortSignal): Promise<{ offers: Offer[]; failures: string[] }> {
  const answers = await Promise.allSettled(
    servers.map(async (server) => (await server.tools(signal)).map((tool) => ({ server, tool }))),
  );
  return {
    offers: answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : [])),
    failures: answers.flatMap((answer) => (answer.status === "rejected" ? [messageOf(answer.reason)] : [])),
  };
}

function parseInput(json: string): Record<string, unknown> {
  const remedy = `The arguments must be one JSON object, such as '{"name": "value"}'`;
  let input: unknown;
  try {
    input = JSON.parse(json.trim() || "{}");
  } catch (error) {
    throw new Error(`${remedy}: ${messageOf(error)}`);
  }
  if (!isObject(input)) throw new Error(`${remedy}.`);
  return input;
}
