import { QUESTION_PATTERN } from "../hooks/question.js";

const OWN_COMMAND = new RegExp(`(^|[\\s|;&(/])naisys (ask|shell-init)\\b|${QUESTION_PATTERN}`);

export interface CommandRecord {
  /** Empty for a private command, which only marks where output must not be taken from. */
  command: string;
  /** Absent for a command on the line that asks. */
  status?: number;
  folder: string;
  /** bash could not tell whether this was a repeat of `command` or a private one. */
  unsure: boolean;
  /** Absent when unknown. */
  output?: string;
}

/** The hooks write a status, a folder and a command, each ended by a NUL. */
export function parseRecords(text: string): CommandRecord[] {
  const rows = text.matchAll(/(\d*)(\??)\0([^\0]*)\0([^\0]*)\0/gy);
  return Array.from(rows, ([, status, mark, folder = "", command = ""]) => ({
    command,
    status: Number(status),
    folder,
    unsure: mark === "?",
  }));
}

/** Without private commands, and without the assistant, which must not take itself for the last command. */
export function usersCommands(records: CommandRecord[]): CommandRecord[] {
  return records.filter(({ command }) => command !== "" && !OWN_COMMAND.test(command));
}
