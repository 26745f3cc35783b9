import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIPv6 } from "node:net";
import { codeOf } from "../../base/errors.js";

const CONNECT_MS = 3000;
const PORTS_MAX = 4;
const ADDRESSES_MAX = 4;
const WEB_PORTS = [80, 443];
const SSH_PORT = 22;
const FAILURES: Record<string, string> = {
  ECONNREFUSED: "connection refused: nothing listens there, or a firewall rejects it",
  ABORT_ERR: "no answer in time: the host is down, or a firewall drops it",
  ENETUNREACH: "no route to that network",
  EHOSTUNREACH: "no route to that host",
};

export interface Target {
  host: string;
  ports: number[];
}

/** The host and ports in an address from a model, as far as the user's own words name them. */
export function namedTarget(address: string, usersWords: string): Target | undefined {
  const authority = address.trim().replace(/^\w+:\/\/([^/@]*@)?|[/?#].*$/g, "");
  const [, written = "", port] = isIPv6(authority)
    ? ["", authority]
    : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(authority) ?? []);
  const host = written.toLowerCase();
  if (!/^[\w.-]+$/.test(host) && !isIPv6(host)) return undefined;
  const edge = isIPv6(host) ? ":" : "";
  const mention = new RegExp(
    `(?<![\\w.${edge}-])${host.replaceAll(".", "\\.")}(?![\\w${edge}-]|\\.\\w)\\]?(?::(\\d+))?`,
    "gi",
  );
  const mentions = [...usersWords.matchAll(mention)];
  if (!mentions.length) return undefined;
  const usual = /\b(ssh|scp|sftp)\b|git@/.test(usersWords) ? [...WEB_PORTS, SSH_PORT] : WEB_PORTS;
  const isNamed =
    port !== undefined && (usual.includes(Number(port)) || new RegExp(`(?<![\\d.])${port}(?!\\d)`).test(usersWords));
  const named = isNamed ? [Number(port)] : mentions.flatMap(([, given]) => (given ? Number(given) : []));
  const ports = [...new Set(named.length ? named : usual)].filter((one) => one > 0 && one < 65_536);
  return { host, ports: ports.slice(0, PORTS_MAX) };
}

async function knock(host: string, port: number): Promise<string> {
  const socket = connect({ host, port, signal: AbortSignal.timeout(CONNECT_MS) });
  const outcome = await once(socket, "connect").then(
    () => "accepts connections",
    (error: unknown) => FAILURES[codeOf(error) ?? ""] ?? codeOf(error),
  );
  socket.destroy();
  return `${host} port ${port}: ${outcome}`;
}

/** Looks the name up and opens a connection, on which nothing is sent. */
export async function probe({ host, ports }: Target): Promise<string[]> {
  let addresses: string[];
  try {
    addresses = (await lookup(host, { all: true })).slice(0, ADDRESSES_MAX).map(({ address }) => address);
  } catch (error) {
    return [`The name ${host} does not resolve (${codeOf(error)}).`];
  }
  const knocks = addresses.flatMap((address) => ports.map((port) => knock(address, port)));
  return [`${host} resolves to ${addresses.join(", ")}`, ...(await Promise.all(knocks))];
}
