import { readdir, stat, statfs } from "node:fs/promises";
import { availableParallelism, cpus, freemem, loadavg, machine, totalmem } from "node:os";
import * as z from "zod/mini";
import { formatBytes, readSystemFile } from "../inspect/files.js";
import { outputOf } from "../inspect/programs.js";
import { readMounts } from "../inspect/system.js";
import { defineWorker } from "./worker.js";

const PCI = "/sys/bus/pci/devices";
const DISPLAY_CLASS = "0x03";
const VENDORS: Record<string, string> = { "0x10de": "NVIDIA", "0x1002": "AMD", "0x8086": "Intel" };

async function describeDisk(folder: string): Promise<string[]> {
  const disk = await statfs(folder).catch(() => undefined);
  if (!disk?.blocks || !(await stat(folder)).isDirectory()) return [];
  const inodes = disk.files ? `, ${Math.round(100 - (100 * disk.ffree) / disk.files)}% of inodes used` : "";
  return [
    `Disk of ${folder}: ${formatBytes(disk.bavail * disk.bsize)} free of ${formatBytes(disk.blocks * disk.bsize)}${inodes}`,
  ];
}

async function describeCard(slot: string): Promise<string[]> {
  const read = async (name: string): Promise<string> => (await readSystemFile(`${PCI}/${slot}/${name}`)).trim();
  if (!(await read("class")).startsWith(DISPLAY_CLASS)) return [];
  const vendor = await read("vendor");
  const driver = /^DRIVER=(.+)/m.exec(await read("uevent"))?.[1] ?? "none";
  return [`${VENDORS[vendor] ?? vendor} device ${await read("device")}, driver ${driver}`];
}

export default defineWorker({
  description: "CPU, load, memory, free disk space, GPU.",
  schema: z.object({}),
  async gather(_input, { cwd, variables }) {
    const mounted = (await readMounts()).filter(
      ({ device, type }) => device.startsWith("/dev/") && type !== "squashfs",
    );
    const disks = await Promise.all(
      [...new Set([cwd, "/", "/tmp", ...mounted.map(({ folder }) => folder)])].map(describeDisk),
    );
    const cards = (await Promise.all((await readdir(PCI).catch(() => [])).map(describeCard))).flat();
    const nvidia = await outputOf(
      "nvidia-smi",
      ["--query-gpu=name,memory.total,memory.used,driver_version", "--format=csv"],
      variables,
    );
    const limit = process.constrainedMemory();
    const [, swap = 0] = /^SwapTotal:\s*(\d+)/m.exec(await readSystemFile("/proc/meminfo")) ?? [];
    return [
      `CPU: ${cpus()[0]?.model}, ${machine()}, ${availableParallelism()} usable cores, load ${loadavg().join(" ")}`,
      `Memory: ${formatBytes(freemem())} available of ${formatBytes(totalmem())}, swap ${formatBytes(Number(swap) * 1024)}`,
      ...(limit && limit < totalmem() ? [`A control group limits memory to ${formatBytes(limit)}`] : []),
      `GPU: ${[...cards, nvidia].filter(Boolean).join("; ") || "none found"}`,
      ...disks.flat(),
    ];
  },
});
