import type { AgentStore } from "../../agent/events.js";
import { UsageError } from "../../base/errors.js";
import { oneLine } from "../../base/text.js";
import type { Masker } from "../../base/secrets.js";
import type { AgentRecord, Mail } from "../../store/types.js";

export const ADMIN = "admin";
const BODY_BYTES_MAX = 4 * 1024 * 1024;
const SUBJECT_LENGTH_MAX = 200;
const NAMES_LISTED = 50;

export const sameName = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && a.toLowerCase() === b?.toLowerCase();

/** The agent of that name, or an error that lists who exists. */
export async function findAgent(store: AgentStore, name: string, others: string[] = []): Promise<AgentRecord> {
  const agent = await store.agents.get(name);
  if (agent) return agent;
  const names = [...others, ...(await store.agents.list()).map(({ username }) => username)];
  const more = names.length > NAMES_LISTED ? ` and ${names.length - NAMES_LISTED} more` : "";
  const known =
    names.length > 0 ? `There are: ${names.slice(0, NAMES_LISTED).join(", ")}${more}.` : "No agent has run yet.";
  throw new UsageError(`there is no user ${oneLine(name, 60)}. ${known}`);
}

export interface Letter {
  from: string;
  /** Names with commas or spaces between them. */
  to: string;
  subject: string;
  body: string;
  thread?: number;
}

/** Sends to all of the recipients or, if one is unknown, to none. */
export async function post(store: AgentStore, masker: Masker, letter: Letter): Promise<Mail> {
  if (Buffer.byteLength(letter.body) > BODY_BYTES_MAX) {
    throw new UsageError("a mail holds at most 4 MB. Put it in a file, and send its path.");
  }
  const to = new Set<string>();
  for (const name of letter.to.split(/[\s,]+/).filter(Boolean)) {
    to.add(sameName(name, ADMIN) ? ADMIN : (await findAgent(store, name, [ADMIN])).username);
  }
  if (to.size === 0) throw new UsageError("name at least one recipient.");
  const subject = oneLine(masker.mask(letter.subject), SUBJECT_LENGTH_MAX);
  return store.mail.send({ ...letter, to: [...to], subject, body: masker.mask(letter.body) });
}

/** A mail answers its sender; one's own mail is followed up with its recipients. */
export function replyTo(mail: Mail, from: string): Omit<Letter, "body"> {
  const to = sameName(mail.from, from) ? mail.to.join() : mail.from;
  return { from, to, subject: `Re: ${mail.subject.replace(/^Re: /, "")}`, thread: mail.thread };
}
