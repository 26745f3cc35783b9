import { announce, type Engine, type Steps } from "./sql/engine.js";
import { query } from "./sql/query.js";
import { keyOf } from "./sql/tables.js";
import type { Control, Order } from "./types.js";

const insertOrder = query((db, { agent, kind, content }: { agent: string; kind: string; content: string }) =>
  db.insertInto("orders").values({ agent, kind, content }),
);

const selectOrders = query((db, { agent }: { agent: string }) =>
  db.selectFrom("orders").select(["id", "content"]).where("agent", "=", agent).orderBy("id"),
);

const deleteOrder = query((db, { agent, id }: { agent: string; id: number }) =>
  db.deleteFrom("orders").where("agent", "=", agent).where("id", "=", id),
);

export const deleteStops = query((db, { agent }: { agent: string }) =>
  db.deleteFrom("orders").where("agent", "=", agent).where("kind", "=", "stop"),
);

export function* markObeyed(agent: string, ids: number[]): Steps<void> {
  for (const id of ids) yield* deleteOrder({ agent, id });
}

export function createControl(engine: Engine): Control {
  return {
    send: (agent, order) =>
      engine.write(function* () {
        yield* insertOrder({ agent: keyOf(agent), kind: order.kind, content: JSON.stringify(order) });
        yield* announce({ kind: "inbox", agent });
      }),

    async pending(agent) {
      const rows = await engine.read(() => selectOrders({ agent: keyOf(agent) }));
      return rows.map(({ id, content }) => ({ ...(JSON.parse(content) as Order), id }));
    },
  };
}
