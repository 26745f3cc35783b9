import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { codeOf, messageOf } from "../../base/errors.js";
import { LONGEST_SECRET } from "../../base/secrets.js";
import { signalAll } from "../../shell/processes.js";
import type { Launch } from "../agent-script.js";

const MESSAGE_BYTES_MAX = 64 * 2 ** 20;
export const COMPLAINT_LENGTH = 600;
/** How long after the end of its input a server that still runs gets each signal. */
const GRACE_MS = [
  ["SIGTERM", 250],
  ["SIGKILL", 1250],
] as const;

/**
 * MCP over a child's standard streams. The SDK's own transport adds variables of the runner, and ends only the child,
 * which for `npx` or `uvx` is not the server. This one passes just what it is given, and ends the process group.
 */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the server wrote to standard error, with enough to spare for masking it. */
  complaint = "";
  private child?: ChildProcessWithoutNullStreams;

  constructor(private readonly launch: Launch) {}

  async start(): Promise<void> {
    const { program, args, cwd, env } = this.launch;
    const child = spawn(program, args, { cwd, env, detached: true });
    this.child = child;
    const buffer = new ReadBuffer({ maxBufferSize: MESSAGE_BYTES_MAX });
    child.stdout.on("data", (chunk: Buffer) => this.receive(buffer, chunk));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.complaint = (this.complaint + text).slice(-COMPLAINT_LENGTH - LONGEST_SECRET);
    });
    // A write fails when the server has ended, which `close` reports.
    child.stdin.on("error", () => {});
    child.on("exit", () => this.signal("SIGKILL"));
    child.on("close", () => this.onclose?.());
    await once(child, "spawn").catch((error: unknown) => {
      throw codeOf(error) === "ENOENT" ? new Error(`${program} was not found`) : error;
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    const { child } = this;
    if (child?.pid === undefined) return;
    if (child.exitCode === null && child.signalCode === null) {
      child.stdin.end();
      const timers = GRACE_MS.map(([name, ms]) => setTimeout(() => this.signal(name), ms));
      await once(child, "exit");
      for (const timer of timers) clearTimeout(timer);
    }
    // Something that left the group may still hold these, and would keep the runner alive.
    child.stdout.destroy();
    child.stderr.destroy();
  }

  private receive(buffer: ReadBuffer, chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch (error) {
      this.complaint = messageOf(error);
      void this.close();
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Some servers log JSON to standard output. The line has been consumed.
      }
    }
  }

  private signal(name: NodeJS.Signals): void {
    if (this.child?.pid) signalAll([-this.child.pid], name);
  }
}
