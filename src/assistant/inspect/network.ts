import { SocketAddress } from "node:net";
import { endianness } from "node:os";
import { readSystemFile } from "./files.js";

/** The kernel prints an address as 32-bit words in its own byte order. */
function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, "hex");
  if (endianness() === "LE") bytes.swap32();
  if (bytes.length === 4) return bytes.join(".");
  const address = bytes.toString("hex").replace(/(.{4})(?!$)/g, "$1:");
  return `[${new SocketAddress({ address, family: "ipv6" }).address}]`;
}

export async function listeningPorts(): Promise<string[]> {
  const tables = await Promise.all(["tcp", "tcp6"].map((name) => readSystemFile(`/proc/net/${name}`)));
  const rows = tables.join("").matchAll(/^ *\d+: (\w+):(\w+) \S+ 0A /gm);
  return [
    ...new Set(Array.from(rows, ([, address = "", port = ""]) => `${addressOf(address)}:${Number.parseInt(port, 16)}`)),
  ];
}

export async function routes(): Promise<string[]> {
  const rows = (await readSystemFile("/proc/net/route")).matchAll(/^(\S+)\t(\w{8})\t(\w{8})(?:\t\S+){4}\t(\w{8})/gm);
  return Array.from(rows, ([, device, target = "", gateway = "", mask = ""]) => {
    const bits = Number.parseInt(mask, 16).toString(2).replaceAll("0", "").length;
    const via = /^0+$/.test(gateway) ? "" : ` via ${addressOf(gateway)}`;
    return `${bits ? `${addressOf(target)}/${bits}` : "default"}${via} on ${device}`;
  });
}
