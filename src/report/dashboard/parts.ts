import { type AgentStore, publish } from "../../agent/events.js";
import { printable } from "../../base/text.js";
import type { MailQuery } from "../../store/types.js";
import { entryHtml } from "../html/entry.js";
import { folded } from "../html/text.js";
import type { MailPart, TranscriptPart } from "./protocol.js";

const ENTRIES_AT_ONCE = 150;
const MAILS_AT_ONCE = 40;

/** The latest entries between `after` and `before`. */
export async function transcriptPart(
  store: AgentStore,
  agent: string,
  range: { after?: number; before?: number },
): Promise<TranscriptPart> {
  const read = await store.journal.read(agent, { ...range, newest: true, limit: ENTRIES_AT_ONCE });
  const entries = read.flatMap((entry) => {
    const event = publish(entry);
    const html = event && entryHtml(event);
    return html ? { seq: entry.seq, html } : [];
  });
  const { after = 0 } = range;
  return { first: read[0]?.seq ?? after + 1, last: read.at(-1)?.seq ?? after, entries };
}

export async function mailPart(store: AgentStore, query: Pick<MailQuery, "thread" | "beforeId">): Promise<MailPart> {
  const found = await store.mail.find({ ...query, limit: MAILS_AT_ONCE + 1 });
  const mails = found.slice(0, MAILS_AT_ONCE).map(({ id, thread, from, to, subject, body, time }) => ({
    id,
    thread,
    from,
    to,
    subject: printable(subject),
    bodyHtml: folded(body),
    time,
  }));
  return { mails, hasOlder: found.length > mails.length };
}
