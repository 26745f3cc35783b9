import { printable } from "../../base/text.js";
import { copyStore } from "../../store/open.js";
import { cliEnvironment } from "../environment.js";
import { requireDatabaseUrl } from "./database-url.js";

export async function copyDatabase(): Promise<void> {
  const environment = cliEnvironment();
  const { dataFolder } = environment;
  const { agents, events, mails, charges } = await copyStore(
    dataFolder,
    requireDatabaseUrl("copy-database", environment),
  );
  process.stdout.write(
    `Copied everything (agents: ${agents}, journal entries: ${events}, mails: ${mails}, charges: ${charges}).\n` +
      `The SQLite database and the agents' homes stay in ${printable(dataFolder)}.\n`,
  );
}
