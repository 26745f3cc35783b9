import type { AgentServices, Builtin } from "../agent/builtin.js";
import { squeeze } from "../agent/dream.js";
import { NaisysError } from "../base/errors.js";
import { oneLine } from "../base/text.js";
import { textOf, withSubcommands } from "../commands/arguments.js";
import { sameUser } from "../commands/llmail/directory.js";
import HELP from "./subagent-help.txt";
import type { Child, Subagents } from "./subagents.js";

const CREATE_USAGE = "subagent create '<title>' '<task>'";
const ENTRIES_FLUSHED = 300;

/** `depth`: how many of the agent's line are subagents, and so take places under `subagentMax` while it runs. */
export function subagentCommand(agent: AgentServices, subagents: Subagents, depth: number): Builtin {
  const { subagentMax } = agent.settings;
  const find = (id = ""): Child => {
    const child = subagents.children.find((one) => `${one.id}` === id || sameUser(one.username, id));
    if (!child) throw new NaisysError(`you have no subagent ${id || "of that id"}. subagent list shows yours.`);
    return child;
  };
  return {
    name: "subagent",
    summary: `${CREATE_USAGE}: delegate; up to ${subagentMax} at once. It knows only the task, and shares your folder but not your ~`,
    help: HELP,
    disabled: subagentMax > depth ? undefined : `not enabled; it needs a subagentMax above ${depth} in the agent file.`,
    start: () => subagents.resume(),
    close: () => subagents.close(),
    run: withSubcommands(HELP, {
      async create([title, ...words], call) {
        if (!title?.trim()) throw new NaisysError(`usage: ${CREATE_USAGE}`);
        const { id, username } = await subagents.create(title, await textOf(words, call, CREATE_USAGE));
        return `Subagent ${id}, ${username}, is running. Its result will be mailed to you; llmail wait sleeps until then.`;
      },
      async list() {
        const line = async ({ id, username, state }: Child): Promise<string> =>
          `${id} ${username}, ${state}: ${oneLine((await agent.store.agents.get(username))?.task ?? "", 80)}`;
        return (await Promise.all(subagents.children.map(line))).join("\n") || "You have no subagents.";
      },
      async start([id, ...words]) {
        const child = find(id);
        await subagents.start(child, words.join(" ").trim() || undefined);
        return `${child.username} is running.`;
      },
      async stop([id]) {
        const child = find(id);
        await subagents.stop(child);
        return `${child.username} is stopped.`;
      },
      async flush([id]) {
        const child = find(id);
        const { username, flushedSeq } = child;
        const entries = await agent.store.journal.read(username, {
          after: flushedSeq,
          newest: true,
          limit: ENTRIES_FLUSHED,
        });
        await subagents.update(child, { flushedSeq: entries.at(-1)?.seq ?? flushedSeq });
        const parts = entries.flatMap(({ event }) => {
          if (event.type === "command") return `$ ${event.command}`;
          if (event.type === "result") return `[${event.status}] ${event.result}`;
          return "text" in event && event.type !== "session" && event.text ? event.text : [];
        });
        return squeeze(parts, agent.settings.outputTokenMax * 0.9) || "Nothing new.";
      },
    }),
  };
}
