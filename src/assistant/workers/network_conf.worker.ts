import { getServers } from "node:dns";
import { networkInterfaces } from "node:os";
import * as z from "zod/mini";
import { listeningPorts, routes } from "../inspect/network.js";
import { namedTarget, probe } from "../inspect/probe.js";
import { defineWorker } from "./worker.js";

async function describeHost(address: string, usersWords: string): Promise<string[]> {
  const target = namedTarget(address, usersWords);
  return target ? probe(target) : [`${address} was not probed, as the user did not name it.`];
}

export default defineWorker({
  description:
    "Interfaces, routes, DNS servers and listening ports. Given a host or host:port that the user named, tries to reach it.",
  schema: z.object({ host: z.optional(z.nullable(z.string())) }),
  async gather({ host }, { usersWords, variables }) {
    const list = (title: string, items: string[]): string => `${title}: ${items.join(", ") || "none"}`;
    const interfaces = Object.entries(networkInterfaces()).map(([name, addresses = []]) =>
      [name, ...addresses.map(({ cidr }) => cidr)].join(" "),
    );
    const proxies = Object.keys(variables).filter((name) => /^(https?|all|no)_proxy$/i.test(name));
    return [
      ...(host ? await describeHost(host, usersWords) : []),
      list("Listening on TCP", await listeningPorts()),
      list("Interfaces", interfaces),
      list("IPv4 routes", await routes()),
      list("DNS servers", getServers()),
      list("Proxy variables that are set", proxies),
    ];
  },
});
