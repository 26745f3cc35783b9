import type { AgentServices, Builtin } from "../../agent/builtin.js";
import { mailHeading } from "../../agent/inbox.js";
import { stateOf } from "../../agent/state.js";
import { NaisysError } from "../../base/errors.js";
import { within } from "../../base/time.js";
import { estimateTokens } from "../../base/tokens.js";
import type { BuiltinCall } from "../../shell/types.js";
import type { AgentRecord, Mail, MailQuery } from "../../store/types.js";
import { secondsOf, textOf, withSubcommands } from "../arguments.js";
import { ADMIN, type Letter, listed, post, replyTo, sameUser } from "./directory.js";
import HELP from "./help.txt";

const DEFAULT_WAIT_SECONDS = 600;
const MAILS_LISTED = 20;
const RELATIONS = ["you", "your lead", "your subagent", "teammate", "other"] as const;

/** Resolves, with words for the agent, if it turns out that nobody is left who could write to it. */
export type DeadlockWatch = (signal: AbortSignal) => Promise<string>;

export function llmail(agent: AgentServices, watchForDeadlock: DeadlockWatch): Builtin {
  const run = withSubcommands(HELP, {
    users: () => listUsers(agent),
    async send([to, subject, ...words], call) {
      const usage = "llmail send '<a,b>' '<subject>' '<body>'";
      if (to === undefined || subject === undefined) throw new NaisysError(`usage: ${usage}`);
      return send(agent, { from: agent.settings.username, to, subject, body: await textOf(words, call, usage) });
    },
    async reply([id, ...words], call) {
      const letter = replyTo(await ownMail(agent, id), agent.settings.username);
      return send(agent, { ...letter, body: await textOf(words, call, "llmail reply <id> '<body>'") });
    },
    wait: ([seconds = `${DEFAULT_WAIT_SECONDS}`], call) =>
      wait(agent, secondsOf(seconds, "llmail wait [seconds]"), watchForDeadlock, call),
    inbox: async () => (await listMail(agent, { recipient: agent.settings.username })) || "No mail.",
    async read([id]) {
      const mail = await ownMail(agent, id);
      await agent.store.mail.markDelivered(agent.settings.username, [mail.id]);
      await agent.inbox.look();
      return `[${mailHeading(mail)}]\n${mail.body}`;
    },
    async search(args) {
      const words = args.flatMap((arg) => arg.split(/\s+/)).filter(Boolean);
      if (words.length === 0) throw new NaisysError("usage: llmail search <words>");
      return (await listMail(agent, { user: agent.settings.username, words })) || "No mail has those words.";
    },
  });
  return {
    name: "llmail",
    summary:
      "llmail users | send <to> '<subject>' '<body>' | wait: mail other agents or admin; new mail is shown to you",
    help: HELP,
    run,
  };
}

async function send({ store, masker, settings }: AgentServices, letter: Letter): Promise<string> {
  const { mailMessageTokenMax = Infinity } = settings;
  const tokens = estimateTokens(letter.body);
  if (tokens > mailMessageTokenMax) {
    throw new NaisysError(
      `not sent: it has about ${tokens} tokens, and mailMessageTokenMax is ${mailMessageTokenMax}. Shorten it.`,
    );
  }
  const { id, to } = await post(store, masker, letter);
  const recipients = await Promise.all(to.map((name) => store.agents.get(name)));
  const away = recipients.flatMap((recipient) => (recipient && !recipient.holder ? recipient.username : []));
  return [
    `Sent mail ${id}.`,
    away.length > 0 && `Not running, so it waits for: ${listed(away)}.`,
    letter.body.includes("\ufffd") && "Bytes that are not UTF-8 arrive as \ufffd; for binary data, send a path.",
  ]
    .filter(Boolean)
    .join(" ");
}

async function ownMail({ store, settings }: AgentServices, id = ""): Promise<Mail> {
  const mail = /^\d{1,9}$/.test(id) ? await store.mail.get(Number(id)) : undefined;
  if (mail && [mail.from, ...mail.to].some((name) => sameUser(name, settings.username))) return mail;
  throw new NaisysError(`you have no mail ${id || "of that id"}. llmail inbox lists yours.`);
}

async function listMail({ store, settings }: AgentServices, query: Omit<MailQuery, "limit">): Promise<string> {
  const mails = await store.mail.find({ ...query, limit: MAILS_LISTED });
  const isUnread = ({ unreadBy }: (typeof mails)[number]): boolean =>
    unreadBy.some((name) => sameUser(name, settings.username));
  return mails.map((mail) => `${mailHeading(mail)}${isUnread(mail) ? " (unread)" : ""}`).join("\n");
}

async function listUsers({ store, settings }: AgentServices): Promise<string> {
  const agents = await store.agents.list();
  const self = agents.find(({ username }) => sameUser(username, settings.username));
  const relationOf = (other: AgentRecord): (typeof RELATIONS)[number] => {
    if (other === self) return "you";
    if (sameUser(other.username, self?.lead)) return "your lead";
    if (sameUser(other.lead, self?.username)) return "your subagent";
    return sameUser(other.lead, self?.lead) || (!other.lead && other.team && other.team === self?.team)
      ? "teammate"
      : "other";
  };
  const rows = RELATIONS.flatMap((relation) =>
    agents
      .filter((other) => relationOf(other) === relation && (relation !== "other" || other.holder || !other.lead))
      .map((other) => `${other.username} (${other.title}): ${relation}, ${stateOf(other)}`),
  );
  return [`${ADMIN}: the person in charge`, ...rows].join("\n");
}

async function wait(
  agent: AgentServices,
  seconds: number,
  watchForDeadlock: DeadlockWatch,
  { signal, inForeground }: BuiltinCall,
): Promise<string> {
  const { inbox } = agent;
  let answer = "";
  // The mail itself is shown next, so there is nothing to print.
  const arrival = (stop: AbortSignal): Promise<string> => inbox.until(() => !inbox.isEmpty, stop).then(() => "");
  // While a job waits in the background, its agent is at work.
  const endings = inForeground ? [arrival, watchForDeadlock] : [arrival];
  const ended = await agent.during("waiting for mail", () =>
    within(
      seconds * 1000,
      signal,
      async (stop) => (answer = await Promise.race(endings.map((ending) => ending(stop)))),
    ),
  );
  inbox.endBlackout();
  if (!ended) throw new NaisysError(`no mail came in ${seconds} s.`);
  return answer;
}
