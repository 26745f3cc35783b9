import type { AgentStore } from "../../agent/events.js";
import { mailHeading } from "../../agent/inbox.js";
import { localTime } from "../../base/time.js";
import { UsageError } from "../../base/errors.js";
import { ADMIN, BODY_MEGABYTES_MAX, type Letter, post, replyTo } from "../../commands/llmail/directory.js";
import type { Mail } from "../../store/types.js";
import { readInput } from "../stdio.js";
import { withStore } from "../with-store.js";

const MAILS_SHOWN = 20;

const heading = (mail: Mail): string => `${localTime(mail.time)}  ${mailHeading(mail)}`;
const inFull = (mail: Mail): string => `${heading(mail)}\n${mail.body.trimEnd()}\n`;

async function find(store: AgentStore, id: number): Promise<Mail> {
  const mail = await store.mail.get(id);
  if (!mail) throw new UsageError(`There is no mail ${id}. \`naisys mail search\` lists the latest.`);
  return mail;
}

async function write(letter: (store: AgentStore) => Promise<Omit<Letter, "body">>, given?: string): Promise<void> {
  const piped = given === "-" || (given === undefined && !process.stdin.isTTY);
  const body = piped ? await readInput(BODY_MEGABYTES_MAX) : (given ?? "");
  if (body.trim() === "") throw new UsageError("The mail has no body. Give it as the last argument, or pipe it in.");
  await withStore(
    async (store, { masker }) => `Sent mail ${(await post(store, masker, { ...(await letter(store)), body })).id}.`,
  );
}

export const send = (to: string, subject: string, body?: string): Promise<void> =>
  write(async () => ({ from: ADMIN, to, subject }), body);

export const reply = (id: number, body?: string): Promise<void> =>
  write(async (store) => replyTo(await find(store, id), ADMIN), body);

export function inbox(): Promise<void> {
  return withStore(async (store) => {
    const unread = await store.mail.undelivered(ADMIN, MAILS_SHOWN + 1);
    if (unread.length === 0) {
      const earlier = await store.mail.find({ recipient: ADMIN, limit: MAILS_SHOWN });
      return ["No unread mail.", ...earlier.map(heading)].join("\n");
    }
    const more = unread.splice(MAILS_SHOWN).length > 0 ? ["More is unread: run it again."] : [];
    await store.mail.markDelivered(
      ADMIN,
      unread.map(({ id }) => id),
    );
    return [...unread.map(inFull), ...more].join("\n").trimEnd();
  });
}

export function read(id: number): Promise<void> {
  return withStore(async (store) => {
    const mail = await find(store, id);
    await store.mail.markDelivered(ADMIN, [id]);
    return inFull(mail).trimEnd();
  });
}

export function search(words: string[]): Promise<void> {
  return withStore(
    async (store) => (await store.mail.find({ words, limit: MAILS_SHOWN })).map(heading).join("\n") || "No mail found.",
  );
}
