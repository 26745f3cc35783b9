import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { codeOf } from "../base/errors.js";

const { O_RDONLY, O_RDWR, O_NONBLOCK, O_NOFOLLOW, O_NOCTTY } = constants;

/** Never blocks, follows a link or opens anything else: a sandboxed shell may have made the file. */
export function openFifo(path: string, access: "read" | "both"): number {
  const fd = openSync(path, (access === "read" ? O_RDONLY : O_RDWR) | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY);
  if (fstatSync(fd).isFIFO()) return fd;
  closeSync(fd);
  throw new Error(`${path} is not a FIFO`);
}

/** An error only closes the stream: it means that the other side has gone. */
export function fifoStream(fd: number, direction: "read" | "write"): Socket {
  const options: SocketConstructorOpts = { fd, readable: direction === "read", writable: direction === "write" };
  return new Socket(options).on("error", () => {});
}

/** What a non-blocking descriptor holds now: undefined when that is nothing yet, and 0 bytes at its end. */
export function readNow(fd: number, buffer: Buffer): Buffer | undefined {
  try {
    return buffer.subarray(0, readSync(fd, buffer));
  } catch (error) {
    if (codeOf(error) === "EAGAIN" || codeOf(error) === "EIO") return undefined;
    throw error;
  }
}
