import { messageOf } from "../base/errors.js";
import { LONGEST_SECRET } from "../base/secrets.js";
import { printable } from "../base/text.js";
import { takeTokens } from "../base/tokens.js";
import { listFolder } from "./inspect/folder.js";
import { describeSystem } from "./inspect/system.js";
import type { TextMasker } from "./secrets.js";
import type { CommandRecord } from "./terminal/records.js";

const COMMANDS_SHOWN = 10;
const ENTRIES_SHOWN = 60;
/** Shares of the budget. The listing and each command's own text take the rest. */
const SHARES = { piped: 0.6, focus: 0.35, otherOutput: 0.04, command: 0.025, listing: 0.1 };
/** Of a longer text, the middle could never be shown, so no time is spent on masking it. */
const MASKED_END_CHARACTERS = 100_000;

export interface Situation {
  cwd: string;
  shell: string;
  /** The user's own, oldest first. */
  commands: CommandRecord[];
  /** The command that the question is most likely about. */
  focus?: CommandRecord;
  piped: string;
}

function maskedEnds(text: string, masker: TextMasker): string {
  const reach = MASKED_END_CHARACTERS + LONGEST_SECRET;
  if (text.length <= 2 * reach) return masker.mask(text);
  // A secret that a cut has split is not recognised, so what lies beside each cut goes after masking.
  const start = masker.mask(text.slice(0, reach)).slice(0, -LONGEST_SECRET);
  const end = masker.mask(text.slice(-reach)).slice(LONGEST_SECRET);
  return `${start}\n[more left out here]\n${end}`;
}

/** Output as a person would have seen it, within `tokenMax`. It is masked before any cut can split a secret. */
export async function shownOutput(output: string, masker: TextMasker, tokenMax: number): Promise<string> {
  const { renderOutput } = await import("../shell/output/render.js");
  const shown = await renderOutput(maskedEnds(output, masker), {
    masker: masker.known,
    tokenMax: Math.ceil(tokenMax),
  });
  // Carriage returns and backspaces may only now have put a secret together.
  return masker.mask(shown).trimEnd();
}

/** What the model is told of the terminal, masked. */
export async function describeSituation(situation: Situation, masker: TextMasker, tokenMax: number): Promise<string> {
  const { cwd, shell, commands, focus, piped } = situation;
  const brief = (text: string, share: number): string => {
    const whole = printable(masker.mask(text));
    const start = takeTokens(whole, tokenMax * share);
    return start === whole ? whole : `${start}…`;
  };
  const describeCommand = async (record: CommandRecord): Promise<string> => {
    const { command, status, folder, output, unsure } = record;
    const inFocus = record === focus && !piped;
    const text = brief(command, inFocus ? SHARES.listing : SHARES.command);
    const facts = [
      `exit ${status ?? "unknown"}`,
      folder !== cwd && `in ${brief(folder, SHARES.command)}`,
      output === undefined && "output unknown",
      unsure && "or this was some command kept out of history",
    ];
    const share = inFocus ? SHARES.focus : SHARES.otherOutput / (piped ? 4 : 1);
    const shown = output && (await shownOutput(output, masker, tokenMax * share));
    return [`$ ${text}`, shown, `[${facts.filter(Boolean).join(", ")}]`].filter(Boolean).join("\n");
  };

  const recent = commands.filter((record, index) => record === focus || index >= commands.length - COMMANDS_SHOWN);
  const [system, listing, described] = await Promise.all([
    describeSystem(),
    listFolder(cwd, ENTRIES_SHOWN).catch(messageOf),
    Promise.all(recent.map(describeCommand)),
  ]);
  return [
    `System: ${system}`,
    `Shell: ${shell}${process.getuid?.() === 0 ? ", as root" : ""}`,
    `Folder: ${brief(cwd, SHARES.listing)}`,
    `Entries: ${brief(listing, SHARES.listing)}`,
    described.length ? `Last commands:\n${described.join("\n")}` : "Earlier commands and their output are unknown.",
    ...(piped ? [`Piped input:\n${await shownOutput(piped, masker, tokenMax * SHARES.piped)}`] : []),
  ].join("\n");
}
