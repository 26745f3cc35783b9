import type { Command } from "commander";
import { wholeNumber } from "../arguments.js";

/** Text may begin with a dash, as a Markdown list does, so the commands that take text allow unknown options. */
export function defineSteeringCommands(program: Command): void {
  program
    .command("talk <agent> <text...>")
    .allowUnknownOption()
    .description("say something to an agent before its next turn")
    .action(async (agent: string, words: string[]) => (await import("./orders.js")).talk(agent, words.join(" ")));

  program
    .command("stop <agent>")
    .description("stop a running agent; its job resumes when it is started again")
    .action(async (agent: string) => (await import("./orders.js")).stop(agent));

  const mail = program.command("mail").description("read and write mail as admin");
  const code = (): Promise<typeof import("./mail.js")> => import("./mail.js");
  mail
    .command("inbox", { isDefault: true })
    .description("unread mail to admin in full, and the latest of the rest")
    .action(async () => (await code()).inbox());
  mail
    .command("send <to> <subject> [body]")
    .allowUnknownOption()
    .description("write to agents, with commas between their names; without a body it reads standard input")
    .action(async (to: string, subject: string, body?: string) => (await code()).send(to, subject, body));
  mail
    .command("read")
    .argument("<id>", "of any mail", wholeNumber)
    .description("one mail in full")
    .action(async (id: number) => (await code()).read(id));
  mail
    .command("reply")
    .allowUnknownOption()
    .argument("<id>", "of any mail", wholeNumber)
    .argument("[body]")
    .description("answer its sender")
    .action(async (id: number, body?: string) => (await code()).reply(id, body));
  mail
    .command("search [words...]")
    .allowUnknownOption()
    .description("everyone's latest mail that has these words")
    .action(async (words: string[]) => (await code()).search(words));
}
