import { announce, type Engine, lock } from "./sql/engine.js";
import { query } from "./sql/query.js";
import { keyOf, type Tables } from "./sql/tables.js";
import type { Deployment, DeploymentSummary, Deployments } from "./types.js";

type Row = Tables["deployments"];

const SUMMARY = ["name", "hosts", "wanted", "version", "course"] as const;

const upsert = query((db, { key, name, definition, hosts, course }: Omit<Row, "version" | "wanted">) =>
  db
    .insertInto("deployments")
    .values({ key, name, definition, hosts, course, wanted: "running", version: 1 })
    .onConflict((conflict) =>
      conflict.column("key").doUpdateSet((eb) => ({
        name,
        definition,
        hosts,
        course,
        wanted: "running",
        version: eb("deployments.version", "+", 1),
      })),
    ),
);

const updateStopped = query((db, { key }: { key: string }) =>
  db.updateTable("deployments").set({ wanted: "stopped" }).where("key", "=", key).returning("key"),
);

const updateCourse = query((db, { key, version, course }: Pick<Row, "key" | "version" | "course">) =>
  db.updateTable("deployments").set({ course }).where("key", "=", key).where("version", "=", version),
);

const selectOne = query((db, { key }: { key: string }) =>
  db.selectFrom("deployments").select(SUMMARY).select("definition").where("key", "=", key),
);

const selectAll = query((db) => db.selectFrom("deployments").select(SUMMARY).orderBy("key"));

function parsed<Stored extends Pick<Row, "hosts" | "course">>(
  row: Stored,
): Omit<Stored, "hosts" | "course"> & Pick<Deployment, "hosts" | "course"> {
  return { ...row, hosts: JSON.parse(row.hosts) as string[], course: JSON.parse(row.course) as Deployment["course"] };
}

/** Whether workers are to run it. */
export const isWanted = ({ wanted, course }: DeploymentSummary): boolean => wanted === "running" && !course.ending;

export function createDeployments(engine: Engine): Deployments {
  return {
    put: (deployments) =>
      engine.write(function* () {
        for (const { name, definition, hosts, course } of deployments) {
          const json = { hosts: JSON.stringify(hosts), course: JSON.stringify(course) };
          yield* upsert({ key: keyOf(name), name, definition, ...json });
        }
        yield* announce({ kind: "deployments" });
      }),

    get: async (name) => (await engine.read(() => selectOne({ key: keyOf(name) }))).map(parsed)[0],

    list: async () => (await engine.read(() => selectAll({}))).map(parsed),

    stop: (name) =>
      engine.write(function* () {
        if ((yield* updateStopped({ key: keyOf(name) })).length) yield* announce({ kind: "deployments" });
      }),

    note: ({ name, version }, change) =>
      engine.write(function* () {
        const key = keyOf(name);
        yield* lock(`deployment ${key}`);
        for (const { course } of (yield* selectOne({ key })).map(parsed)) {
          yield* updateCourse({ key, version, course: JSON.stringify(change(course)) });
        }
        yield* announce({ kind: "deployments" });
      }),
  };
}
