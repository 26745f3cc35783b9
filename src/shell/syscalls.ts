import { type Stats, statSync } from "node:fs";
import { readProc } from "./processes.js";

type Call = "read" | "select" | "pselect" | "poll" | "ppoll" | "epoll" | "epoll2" | "sleep" | "futex";

// biome-ignore format: a table
const CALLS: Partial<Record<string, Record<number, Call>>> = {
  x64: {
    0: "read", 19: "read", 275: "read", 23: "select", 270: "pselect", 7: "poll", 271: "ppoll",
    232: "epoll", 281: "epoll", 441: "epoll2", 35: "sleep", 230: "sleep", 202: "futex",
  },
  arm64: {
    63: "read", 65: "read", 76: "read", 72: "pselect", 73: "ppoll",
    22: "epoll", 441: "epoll2", 101: "sleep", 115: "sleep", 98: "futex",
  },
};
const MOST_DESCRIPTORS = 1024;
/** POLLIN and EPOLLIN alike. */
const READABLE = 1;

export type Activity =
  /** `working`: on a processor, or in a timed sleep. `parked`: until another thread wakes it. */
  | { kind: "working" | "parked" | "blocked" | "unknown" }
  | { kind: "reading"; descriptors: number[]; timeoutMs: number };

/** What a thread, named as `PID/task/TID`, is doing now. */
export function activityOf(thread: string): Activity {
  const calls = CALLS[process.arch];
  const line = readProc(`${thread}/syscall`, 256)?.toString();
  if (!calls || !line) return { kind: "unknown" };
  const [number, ...words] = line.trim().split(" ");
  const call = calls[Number(number)];
  if (number === "running" || number === "-1" || call === "sleep") return { kind: "working" };
  if (!call) return { kind: "blocked" };

  const [first = 0n, second = 0n, third = 0n, fourth = 0n, fifth = 0n] = words.map(BigInt);
  const memory = (address: bigint, length: number): Buffer =>
    (address && readProc(`${thread}/mem`, length, address)) || Buffer.alloc(0);
  const milliseconds = (value: bigint): number => (BigInt.asIntN(32, value) < 0 ? Infinity : Number(value));
  const timeAt = (address: bigint, partsPerMs: number): number => {
    const time = memory(address, 16);
    return time.length < 16 ? Infinity : Number(time.readBigInt64LE()) * 1000 + time.readUInt32LE(8) / partsPerMs;
  };
  const limited = (count: bigint): number => Math.min(Number(BigInt.asUintN(32, count)), MOST_DESCRIPTORS);
  const reading = (descriptors: number[], timeoutMs: number): Activity =>
    descriptors.length ? { kind: "reading", descriptors, timeoutMs } : { kind: "working" };

  switch (call) {
    case "futex":
      return { kind: fourth ? "blocked" : "parked" };
    case "read":
      return reading([Number(first)], Infinity);
    case "select":
    case "pselect": {
      const bits = memory(second, Math.ceil(limited(first) / 8));
      const all = Array.from({ length: limited(first) }, (_, fd) => fd);
      const descriptors = all.filter((fd) => (bits[fd >> 3] ?? 0) & (1 << (fd & 7)));
      return reading(descriptors, timeAt(fifth, call === "select" ? 1e3 : 1e6));
    }
    case "poll":
    case "ppoll": {
      const entries = memory(first, limited(second) * 8);
      const offsets = Array.from({ length: entries.length >> 3 }, (_, index) => index * 8);
      const descriptors = offsets
        .filter((at) => entries.readInt16LE(at + 4) & READABLE)
        .map((at) => entries.readInt32LE(at));
      return reading(descriptors, call === "poll" ? milliseconds(third) : timeAt(third, 1e6));
    }
    case "epoll":
    case "epoll2": {
      const listing = readProc(`${thread}/fdinfo/${first}`, 16_384)?.toString() ?? "";
      const entries = [...listing.matchAll(/^tfd:\s*(\d+) events:\s*(\w+)/gm)];
      const descriptors = entries
        .filter(([, , events = ""]) => Number.parseInt(events, 16) & READABLE)
        .map(([, fd]) => Number(fd));
      if (descriptors.length === 0) return { kind: "blocked" };
      return reading(descriptors, call === "epoll" ? milliseconds(fourth) : timeAt(fourth, 1e6));
    }
  }
}

export function fileBehind(thread: string, descriptor: number): Stats | undefined {
  try {
    return statSync(`/proc/${thread}/fd/${descriptor}`);
  } catch {
    return undefined;
  }
}
