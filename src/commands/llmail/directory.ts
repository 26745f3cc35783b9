import type { AgentStore } from "../../agent/events.js";
import { UsageError } from "../../base/errors.js";
import { oneLine } from "../../base/text.js";
import type { Masker } from "../../base/secrets.js";
import type { AgentRecord, Mail } from "../../store/types.js";

export const ADMIN = "admin";
export const BODY_MEGABYTES_MAX = 4;
const SUBJECT_LENGTH_MAX = 200;
const NAMES_LISTED = 50;

export const sameUser = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && a.toLowerCase() === b?.toLowerCase();

export function listed(names: string[]): string {
  const more = names.length > NAMES_LISTED ? ` and ${names.length - NAMES_LISTED} more` : "";
  return names.slice(0, NAMES_LISTED).join(", ") + more;
}

/** The agent of that name, or an error that lists who exists. */
export async function findAgent(store: AgentStore, name: string, others: string[] = []): Promise<AgentRecord> {
  const agent = await store.agents.get(name);
  if (agent) return agent;
  const names = [...others, ...(await store.agents.list()).map(({ username }) => username)];
  const known = names.length > 0 ? `There are: ${listed(names)}.` : "No agent has run yet.";
  throw new UsageError(`there is no user ${oneLine(name, 60)}. ${known}`);
}

export interface Letter {
  from: string;
  /** Names with commas, semicolons or spaces between them. `@bob`, and `bob@naisys` as in the prompt, are bob. */
  to: string;
  subject: string;
  body: string;
  thread?: number;
}

/** Sends to all of the recipients or, if one is unknown, to none. */
export async function post(store: AgentStore, masker: Masker, letter: Letter): Promise<Mail> {
  if (Buffer.byteLength(letter.body) > BODY_MEGABYTES_MAX * 2 ** 20) {
    throw new UsageError(`a mail holds at most ${BODY_MEGABYTES_MAX} MB. Put it in a file, and send its path.`);
  }
  const to = new Set<string>();
  for (const address of new Set(letter.to.match(/[^\s,;]+/g))) {
    const name = address.replace(/^@|@naisys$/gi, "");
    to.add(sameUser(name, ADMIN) ? ADMIN : (await findAgent(store, name, [ADMIN])).username);
  }
  if (to.size === 0) throw new UsageError("name at least one recipient.");
  const subject = oneLine(masker.mask(letter.subject), SUBJECT_LENGTH_MAX);
  return store.mail.send({ ...letter, to: [...to], subject, body: masker.mask(letter.body) });
}

/** A mail answers its sender; one's own mail is followed up with its recipients. */
export function replyTo(mail: Mail, from: string): Omit<Letter, "body"> {
  const to = sameUser(mail.from, from) ? mail.to.join() : mail.from;
  return { from, to, subject: `Re: ${mail.subject.replace(/^Re: /i, "")}`, thread: mail.thread };
}
