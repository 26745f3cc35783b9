import { byId } from "./dom.js";

type Query = Record<string, string | number | undefined>;

/** The server answered, and said no. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

async function call(path: string, query: Query, init: RequestInit): Promise<Response> {
  const search = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, `${value}`);
  const response = await fetch(`api/${path}?${search}`, init);
  if (!response.ok) throw new Refusal(await response.text(), response.status);
  return response;
}

export async function get<Answer>(path: string, query: Query, signal?: AbortSignal): Promise<Answer> {
  return (await (await call(path, query, { signal })).json()) as Answer;
}

export async function post(path: string, body?: string): Promise<void> {
  // Under the page's own policy, no-referrer, some browsers would give the origin as "null".
  await call(path, {}, { method: "POST", body, referrerPolicy: "same-origin" });
}

export const agentPath = (name: string, part: string): string => `agents/${encodeURIComponent(name)}/${part}`;

export const explain = (error: unknown): string =>
  error instanceof Refusal ? error.message : "The dashboard's server cannot be reached.";

export function showTrouble(text: string): void {
  const trouble = byId("trouble");
  if (trouble.textContent !== text) trouble.textContent = text;
  trouble.hidden = !text;
}

/** Runs jobs one after another, so that answers cannot overtake each other. A job that is waiting is not added twice. */
export class Queue {
  private readonly waiting = new Set<() => Promise<void>>();
  private last = Promise.resolve();

  add(job: () => Promise<void>): void {
    if (this.waiting.has(job)) return;
    this.waiting.add(job);
    this.last = this.last
      .then(() => {
        this.waiting.delete(job);
        return job();
      })
      .catch((error: unknown) => {
        // That the server is away or has restarted is told by the connection.
        if (error instanceof Refusal && error.status !== 401) showTrouble(error.message);
      });
  }
}
