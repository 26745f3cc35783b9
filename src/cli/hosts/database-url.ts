import { UsageError } from "../../base/errors.js";
import type { Environment } from "../../config/types.js";

export function requireDatabaseUrl(command: string, { variables, userFile }: Environment): string {
  if (variables.NAISYS_DATABASE_URL) return variables.NAISYS_DATABASE_URL;
  throw new UsageError(
    `${command} needs PostgreSQL. Export NAISYS_DATABASE_URL=postgres://user:password@host:5432/database, ` +
      `or put it in ${userFile}. On one host, \`naisys run\` needs none.`,
  );
}
