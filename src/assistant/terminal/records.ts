import { QUESTION_PATTERN } from "../hooks/question.js";

const OWN_COMMAND = new RegExp(`(^|[\\s|;&(/])naisys (ask|shell-init)\\b|${QUESTION_PATTERN}`);

/** A private command has no text and no status. One that bash cannot tell from a repeat has only no text. */
export interface CommandRecord {
  command: string;
  status?: number;
  folder: string;
  /** Absent when unknown. */
  output?: string;
}

/** The hooks write a status, a folder and a command, each ended by a NUL. */
export function parseRecords(text: string): CommandRecord[] {
  return Array.from(text.matchAll(/(\d*)\0([^\0]*)\0([^\0]*)\0/gy), ([, status, folder = "", command = ""]) => ({
    command,
    status: status ? Number(status) : undefined,
    folder,
  }));
}

/** Without private commands, and without the assistant, which must not take itself for the last command. */
export function usersCommands(records: CommandRecord[]): CommandRecord[] {
  let latest = "";
  return records.filter(({ command, status }) => {
    latest = command || latest;
    return status !== undefined && latest !== "" && !OWN_COMMAND.test(latest);
  });
}
