import { type Expression, type SqlBool, sql } from "kysely";
import { UsageError } from "../base/errors.js";
import { announce, type Engine, type Steps } from "./sql/engine.js";
import { query } from "./sql/query.js";
import { keyOf, type Tables } from "./sql/tables.js";
import type { Mail, Mailboxes, MailQuery } from "./types.js";

const SEARCH_WORDS_MAX = 100;
const SEARCH_CHARACTERS_MAX = 4000;
const COLUMNS = ["id", "thread", "time", "sender", "recipients", "subject", "body"] as const;

type NewRow = Omit<Tables["mails"], "id">;
type Row = Omit<NewRow, "folded"> & { id: number };
type Place = { owner: string; mail: number };

const insertMail = query((db, { thread, time, sender, recipients, folded, subject, body }: NewRow) =>
  db.insertInto("mails").values({ thread, time, sender, recipients, folded, subject, body }).returning("id"),
);

const insertPlace = query((db, { owner, mail, received }: Place & { received: number }) =>
  db.insertInto("mailboxes").values({ owner, mail, received, unread: received }),
);

const updateRead = query((db, { owner, mail }: Place) =>
  db.updateTable("mailboxes").set({ unread: 0 }).where("owner", "=", owner).where("mail", "=", mail),
);

const selectIfUnread = query((db, { owner, mail }: Place) =>
  db.selectFrom("mailboxes").select("unread").where("owner", "=", owner).where("mail", "=", mail),
);

const selectMail = query((db, { id }: { id: number }) => db.selectFrom("mails").select(COLUMNS).where("id", "=", id));

const selectUnread = query((db, { owner, limit }: { owner: string; limit: number }) =>
  db
    .selectFrom("mailboxes")
    .innerJoin("mails", "id", "mail")
    .select(COLUMNS)
    .where("owner", "=", owner)
    // A literal, or the partial index would not be used.
    .where("unread", "=", sql.lit(1))
    .orderBy("mail")
    .limit(limit),
);

/** Done here because SQLite folds only ASCII, and PostgreSQL folds by its locale. */
const fold = (text: string): string => text.toLowerCase().toUpperCase();

function toMail({ id, thread, sender, recipients, subject, body, time }: Row): Mail {
  return { id, thread: thread ?? id, from: sender, to: JSON.parse(recipients) as string[], subject, body, time };
}

function search({ user, recipient, thread, words = [], beforeId = Infinity, limit }: MailQuery): Steps<Row[]> {
  if (words.length > SEARCH_WORDS_MAX || words.join("").length > SEARCH_CHARACTERS_MAX) {
    throw new UsageError(`Search for at most ${SEARCH_WORDS_MAX} words and ${SEARCH_CHARACTERS_MAX} characters.`);
  }
  const patterns = words.map((word) => `%${fold(word).replace(/[!%_]/g, "!$&")}%`);
  const [byRecipient, byUser, byThread] = [recipient, user, thread].map((value) => value !== undefined);
  type Args = Record<"recipient" | "user" | number, string> & Record<"thread" | "beforeId" | "limit", number>;

  const select = query((db, args: Args) => {
    const mailbox = (name: string, owner: string): Expression<SqlBool> =>
      sql`${sql.id(name)}.mail = id and ${sql.id(name)}.owner = ${owner}`;
    let mails = db.selectFrom("mails").select(COLUMNS);
    if (byRecipient) {
      const received = sql<SqlBool>`${mailbox("inbox", args.recipient)} and inbox.received = 1`;
      mails = mails.innerJoin("mailboxes as inbox", (join) => join.on(received)) as typeof mails;
    }
    if (byUser) {
      mails = mails.innerJoin("mailboxes as own", (join) => join.on(mailbox("own", args.user))) as typeof mails;
    }
    if (byThread) {
      const inThread = sql`(select id from mails where id = ${args.thread} or thread = ${args.thread})`;
      mails = mails.where("id", "in", inThread.$castTo<number>());
    }
    for (const index of patterns.keys()) mails = mails.where(sql<SqlBool>`folded like ${args[index]} escape '!'`);
    // Walking one mailbox from its end finds a person's mail without reading anybody else's.
    const id = sql.ref<number>(byThread ? "id" : byRecipient ? "inbox.mail" : byUser ? "own.mail" : "id");
    return mails.where(id, "<", args.beforeId).orderBy(id, "desc").limit(args.limit);
  }, `mail ${byRecipient} ${byUser} ${byThread} ${patterns.length}`);

  const names = { recipient: keyOf(recipient ?? ""), user: keyOf(user ?? "") };
  return select({ ...Object.fromEntries(patterns.entries()), ...names, thread: thread ?? 0, beforeId, limit });
}

export function* markDelivered(owner: string, ids: number[]): Steps<void> {
  for (const mail of ids) yield* updateRead({ owner, mail });
}

/** `fence` begins each write, for a sender that may lose its lease. */
export function createMailboxes(engine: Engine, fence?: () => Steps<void>): Mailboxes {
  return {
    send: ({ from, to, subject, body, thread = null }) =>
      engine.write(function* () {
        if (fence) yield* fence();
        const recipients = JSON.stringify(to);
        const row = { thread, time: engine.now(), sender: from, recipients, subject, body };
        const [{ id }] = (yield* insertMail({ ...row, folded: fold(`${subject}\n${body}`) })) as [{ id: number }];
        const readers = new Set(to.map(keyOf));
        for (const owner of new Set([keyOf(from), ...readers])) {
          yield* insertPlace({ owner, mail: id, received: Number(readers.has(owner)) });
        }
        for (const agent of readers) yield* announce({ kind: "inbox", agent });
        return toMail({ ...row, id });
      }),

    get: async (id) =>
      Number.isInteger(id) ? (await engine.read(() => selectMail({ id }))).map(toMail)[0] : undefined,

    undelivered: async (recipient, limit) =>
      (await engine.read(() => selectUnread({ owner: keyOf(recipient), limit }))).map(toMail),

    markDelivered: (recipient, ids) =>
      engine.write(function* () {
        if (fence) yield* fence();
        yield* markDelivered(keyOf(recipient), ids);
      }),

    find: (wanted) =>
      engine.read(function* () {
        const found = (yield* search(wanted)).map((row) => ({ ...toMail(row), unreadBy: [] as string[] }));
        for (const { id, to, unreadBy } of found) {
          for (const name of to) {
            const [place] = yield* selectIfUnread({ owner: keyOf(name), mail: id });
            if (place?.unread) unreadBy.push(name);
          }
        }
        return found;
      }),
  };
}
