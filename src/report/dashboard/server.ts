import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { AgentStore } from "../../agent/events.js";
import { messageOf, UsageError } from "../../base/errors.js";
import type { Masker } from "../../base/secrets.js";
import { fill } from "../../base/text.js";
import { guard } from "./guard.js";
import PAGE from "./page.html";
import { mailPart, transcriptPart } from "./parts.js";
import { type Span, SPANS } from "./protocol.js";
import { Snapshots } from "./snapshots.js";
import { SpendHistory } from "./spend.js";

const BODY_BYTES_MAX = 1_000_000;
/** The build puts them in a folder beside this code. */
const ASSET_TYPES = { "app.js": "text/javascript", "style.css": "text/css" };

export interface DashboardOptions {
  store: AgentStore;
  masker: Masker;
  talk: (name: string, text: string) => Promise<unknown>;
  stop: (name: string) => Promise<unknown>;
}

export interface RunningDashboard {
  /** With the token. */
  url: string;
  close(): Promise<void>;
}

export async function startDashboard(port: number, options: DashboardOptions): Promise<RunningDashboard> {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening");
  const token = randomBytes(24).toString("base64url");
  const snapshots = new Snapshots(options.store);
  const answer = getRequestListener(routes(token, snapshots, options).fetch);
  server.on("request", (request, response) => void answer(request, response));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      snapshots.close();
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function routes(token: string, snapshots: Snapshots, { store, masker, talk, stop }: DashboardOptions): Hono {
  const history = new SpendHistory(store.spending);
  const app = new Hono().use(guard(token));
  app.onError((error, c) => c.text(masker.mask(messageOf(error)), error instanceof UsageError ? 400 : 500));

  app.get("/", (c) => c.html(fill(PAGE, { token })));
  for (const [file, type] of Object.entries(ASSET_TYPES)) {
    const url = new URL(`dashboard/${file}`, import.meta.url);
    app.get(`/${file}`, async (c) => c.body(await readFile(url), 200, { "Content-Type": `${type}; charset=utf-8` }));
  }

  app.get("/api/state", async (c) => c.json(await snapshots.after(c.req.query("version"), c.req.raw.signal)));
  app.get("/api/spend", async (c) => c.json(await history.plot(spanOf(c))));
  app.get("/api/mail", async (c) =>
    c.json(await mailPart(store, { thread: numberOf(c, "thread"), beforeId: numberOf(c, "before") })),
  );
  app.get("/api/agents/:name/transcript", async (c) => {
    const range = { after: numberOf(c, "after"), before: numberOf(c, "before") };
    return c.json(await transcriptPart(store, c.req.param("name"), range));
  });

  const onError = (c: Context): Response => c.text("That is far too long for talk.", 413);
  app.post("/api/agents/:name/talk", bodyLimit({ maxSize: BODY_BYTES_MAX, onError }), async (c) => {
    await talk(c.req.param("name"), await c.req.text());
    return c.body(null, 204);
  });
  app.post("/api/agents/:name/stop", async (c) => {
    await stop(c.req.param("name"));
    return c.body(null, 204);
  });
  return app;
}

function numberOf({ req }: Context, name: string): number | undefined {
  const text = req.query(name);
  if (text !== undefined && !/^\d{1,15}$/.test(text)) throw new UsageError(`${name} must be a whole number.`);
  return text === undefined ? undefined : Number(text);
}

function spanOf({ req }: Context): Span | undefined {
  const text = req.query("span");
  if (text === undefined || Object.hasOwn(SPANS, text)) return text as Span | undefined;
  throw new UsageError(`span must be one of ${Object.keys(SPANS).join(", ")}.`);
}
