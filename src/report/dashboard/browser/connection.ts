import type { Snapshot } from "../protocol.js";
import { get, Refusal, showTrouble } from "./api.js";
import { byId } from "./dom.js";

const RETRY_MS = 2000;
const AWAY = "The connection to naisys web is lost, so this is the last known state. Your agents do not depend on it.";
const RESTARTED = "naisys web has restarted, with a new token. Open the address that it printed.";

function showLink(state: "Live" | "Reconnecting" | "Expired", trouble = ""): void {
  if (document.body.dataset.link !== state) byId("link").textContent = state;
  document.body.dataset.link = state;
  showTrouble(trouble);
}

const visibilityChange = (signal?: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true, signal }));

/** Calls `show` with each new state. A hidden tab asks for nothing, and so holds none of a browser's six connections. */
export async function follow(show: (snapshot: Snapshot) => void): Promise<void> {
  for (let version: string | undefined; ; ) {
    while (document.hidden) await visibilityChange();
    const request = new AbortController();
    void visibilityChange(request.signal).then(() => request.abort());
    try {
      const snapshot = await get<Snapshot>("state", { version }, request.signal);
      ({ version } = snapshot);
      showLink("Live");
      show(snapshot);
    } catch (error) {
      version = undefined;
      if (request.signal.aborted) continue;
      if (error instanceof Refusal && error.status === 401) return showLink("Expired", RESTARTED);
      showLink("Reconnecting", error instanceof Refusal ? error.message : AWAY);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    } finally {
      request.abort();
    }
  }
}
