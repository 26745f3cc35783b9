import { afterAll, test } from "vitest";
import { hasPostgres, Postgres } from "./postgres-server.js";

export * from "./postgres-server.js";

/** `test`, visibly skipped where PostgreSQL is not installed. */
export const needingPostgres = test.skipIf(!hasPostgres);

/** Call at the top of a test file. Gives a function that resolves to one running server, made on first need. */
export function sharedPostgres() {
  let creating;
  afterAll(async () => (await creating)?.remove());
  return async () => {
    creating ??= Postgres.create();
    const server = await creating;
    await server.start();
    return server;
  };
}
