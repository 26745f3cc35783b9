import { UsageError } from "../../base/errors.js";
import { ask, type Engine, lock, type Steps } from "./engine.js";
import { migration001 } from "./migration-001.js";

/** Append only: a database's version is the number of these that it has had. */
const MIGRATIONS = [migration001];

/** Brings the schema up to date. Any number of processes may do so at once. */
export async function migrate(engine: Engine): Promise<void> {
  function* version(): Steps<number> {
    const found = yield* ask((session) => session.schemaVersion());
    if (found <= MIGRATIONS.length) return found;
    throw new UsageError(
      `The database ${engine.name} was made by a newer naisys (schema ${found}; this one knows ${MIGRATIONS.length}). Upgrade naisys.`,
    );
  }

  function* upgrade(): Steps<void> {
    yield* lock("schema");
    const done = yield* version();
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index >= done) yield* ask((session) => session.migrate(migration(engine.schemaWords), index + 1));
    }
  }

  if ((await engine.read(version)) < MIGRATIONS.length) await engine.upgrade(upgrade);
}
