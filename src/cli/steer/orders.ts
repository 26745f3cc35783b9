import { NaisysError } from "../../base/errors.js";
import { sleep, within } from "../../base/time.js";
import { orderStop, talkTo } from "../../team/steer.js";
import { withStore } from "../with-store.js";

const STOP_SECONDS = 30;

export function talk(name: string, text: string): Promise<void> {
  return withStore(async (store, { masker }) => {
    const { username, holder } = await talkTo(store, masker, name, text);
    return `${username} will be told ${holder ? "before its next turn" : "when it is started; it is not running"}.`;
  });
}

export function stop(name: string): Promise<void> {
  return withStore(async (store) => {
    const { username, holder } = await orderStop(store, name);
    const lasting = (await store.deployments.get(username)) ? " Workers leave it so until it is deployed again." : "";
    if (!holder) return `${username} is not running.${lasting}`;
    const stopped = await within(STOP_SECONDS * 1000, undefined, async (signal) => {
      while ((await store.agents.get(username))?.holder) await sleep(50, signal);
    });
    if (stopped) return `${username} has stopped.${lasting}`;
    throw new NaisysError(
      `${username} has not stopped after ${STOP_SECONDS} s. It is process ${holder.pid} on ${holder.host}.`,
    );
  });
}
