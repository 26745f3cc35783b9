import { processInfo } from "../../shell/processes.js";

/** Variables outlive their terminal: an editor started from one hands them on to terminals of its own. */
export function sharesTerminal(pid: number): boolean {
  return processInfo(pid)?.terminal === processInfo(process.pid)?.terminal;
}
