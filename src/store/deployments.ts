import { announce, type Engine, type Steps } from "./sql/engine.js";
import { query } from "./sql/query.js";
import { keyOf, type Tables } from "./sql/tables.js";
import type { Deployment, Deployments } from "./types.js";

type Row = Tables["deployments"];

const upsert = query((db, { key, name, definition, directory, hosts, wanted }: Omit<Row, "version">) =>
  db
    .insertInto("deployments")
    .values({ key, name, definition, directory, hosts, wanted, version: 1 })
    .onConflict((conflict) =>
      conflict.column("key").doUpdateSet((eb) => ({
        name,
        definition,
        directory,
        hosts,
        wanted,
        version: eb("deployments.version", "+", 1),
      })),
    )
    .returningAll(),
);

const updateWanted = query((db, { key, wanted }: Pick<Row, "key" | "wanted">) =>
  db.updateTable("deployments").set({ wanted }).where("key", "=", key).returningAll(),
);

const selectOne = query((db, { key }: { key: string }) =>
  db.selectFrom("deployments").selectAll().where("key", "=", key),
);

const selectAll = query((db) => db.selectFrom("deployments").selectAll().orderBy("key"));

const toDeployment = ({ key: _key, ...row }: Row): Deployment => ({ ...row, hosts: JSON.parse(row.hosts) as string[] });

function* announced(change: Steps<Row[]>): Steps<Deployment | undefined> {
  const [row] = yield* change;
  yield* announce({ kind: "deployments" });
  return row && toDeployment(row);
}

export function createDeployments(engine: Engine): Deployments {
  return {
    async put({ hosts, wanted = "running", ...rest }) {
      const row = { ...rest, key: keyOf(rest.name), hosts: JSON.stringify(hosts), wanted };
      return (await engine.write(() => announced(upsert(row)))) as Deployment;
    },
    get: async (name) => (await engine.read(() => selectOne({ key: keyOf(name) }))).map(toDeployment)[0],
    list: async () => (await engine.read(() => selectAll({}))).map(toDeployment),
    setWanted: (name, wanted) => engine.write(() => announced(updateWanted({ key: keyOf(name), wanted }))),
  };
}
