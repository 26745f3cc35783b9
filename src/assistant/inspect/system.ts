import { machine, release, type } from "node:os";
import { readSystemFile } from "./files.js";

export async function describeSystem(): Promise<string> {
  const name = /^PRETTY_NAME="?([^"\n]+)/m.exec(await readSystemFile("/etc/os-release"))?.[1];
  return [name, `${type()} ${release()}`, machine()].filter(Boolean).join(", ");
}

export interface Mount {
  device: string;
  folder: string;
  type: string;
  options: string[];
}

/** In the order of mounting, so a later one covers an earlier one. */
export async function readMounts(): Promise<Mount[]> {
  const rows = (await readSystemFile("/proc/self/mounts")).matchAll(/^(\S+) (\S+) (\S+) (\S+)/gm);
  return Array.from(rows, ([, device = "", folder = "", type = "", options = ""]) => ({
    device,
    folder: folder.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8))),
    type,
    options: options.split(","),
  }));
}
