import { onTestFinished, vi } from "vitest";
import { Fleet } from "../support/fleet.js";
import { sharedPostgres } from "../support/postgres.js";
import { byRole } from "../support/scene.js";

/** A reply that never comes, and a command that waits. */
export const NEVER = () => new Promise(() => {});
export const WAIT = "llmail wait";
export const MOVED = /You have moved from .*your files may not have/;

/** A reply that the test lets out when it likes. */
export function held(command) {
  let release;
  const reply = new Promise((resolve) => (release = () => resolve({ command })));
  return { release, script: () => reply };
}

/** Call at the top of a test file. `newFleet` takes each agent's replies by name, as a list or a function. */
export function fleets() {
  // They wait out real heartbeats and rests.
  vi.setConfig({ testTimeout: 180_000 });
  const postgres = sharedPostgres();
  const newFleet = async (replies = {}) => {
    const fleet = await Fleet.create(await (await postgres()).newDatabase(), byRole(replies));
    onTestFinished(() => fleet.close());
    return fleet;
  };
  return { postgres, newFleet };
}

export const turnsOf = (fleet, name) =>
  fleet.model.requests.filter(({ tool, text }) => tool && text.includes(`ROLE-${name}.`));

export const statusOf = async (fleet, name) =>
  JSON.parse(await fleet.ok("status", "--json")).find(({ username }) => username === name);

/** Waits until `naisys status` shows an agent so, and gives its row. */
export const reaches = (fleet, name, state, more = () => true) =>
  fleet.until(async () => {
    const row = await statusOf(fleet, name);
    return row?.state === state && more(row) && row;
  }, `${name} being ${state}`);

/** Waits for an agent's request of that number, counted from 1. */
export const turn = (fleet, name, number) =>
  fleet.until(() => turnsOf(fleet, name)[number - 1], `turn ${number} of ${name}`);
