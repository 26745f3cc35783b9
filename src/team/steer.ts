import type { AgentStore } from "../agent/events.js";
import { UsageError } from "../base/errors.js";
import type { Masker } from "../base/secrets.js";
import { findAgent } from "../commands/llmail/directory.js";
import type { AgentRecord } from "../store/types.js";

const TALK_LENGTH_MAX = 20_000;

/** The words reach it before its next turn, whenever that is. */
export async function talkTo(store: AgentStore, masker: Masker, name: string, text: string): Promise<AgentRecord> {
  if (text.trim() === "") throw new UsageError("There is nothing to say. Give some text.");
  if (text.length > TALK_LENGTH_MAX) {
    throw new UsageError(`talk takes at most ${TALK_LENGTH_MAX} characters. Send more with \`naisys mail send\`.`);
  }
  const agent = await findAgent(store, name);
  await store.control.send(agent.username, { kind: "talk", text: masker.mask(text) });
  return agent;
}

/** Asks its holder to stop it. A deployed agent stays stopped until it is deployed again. */
export async function orderStop(store: AgentStore, name: string): Promise<AgentRecord> {
  const { username } = await findAgent(store, name);
  await store.deployments.stop(username);
  const agent = await findAgent(store, username);
  if (agent.holder) await store.control.send(username, { kind: "stop" });
  return agent;
}
