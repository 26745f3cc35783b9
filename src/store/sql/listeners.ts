import type { Topic } from "../types.js";
import { keyOf } from "./tables.js";

export type Kind = Topic["kind"];

/** A topic's name within its kind, safe in a file name or a notification. Long names may share one. */
export function addressOf(topic: Topic): string {
  return topic.kind === "inbox" ? `to-${Buffer.from(keyOf(topic.agent)).toString("hex", 0, 100)}` : "all";
}

/** One store's watchers. It hears other processes only on the kinds of topic that somebody here watches. */
export class Listeners {
  private readonly kinds = new Map<Kind, { stop: () => void; byAddress: Map<string, Set<() => void>> }>();
  private readonly due = new Set<() => void>();
  private closed = false;

  /** `subscribe` starts hearing other processes, and returns how to stop. */
  constructor(private readonly subscribe: (kind: Kind) => () => void) {}

  get watchedKinds(): Kind[] {
    return [...this.kinds.keys()];
  }

  add(topic: Topic, listener: () => void): () => void {
    if (this.closed) return () => {};
    const kind = this.kinds.get(topic.kind) ?? { stop: this.subscribe(topic.kind), byAddress: new Map() };
    const address = addressOf(topic);
    const calls: Set<() => void> = kind.byAddress.get(address) ?? new Set();
    const call = (): void => listener();
    kind.byAddress.set(address, calls.add(call));
    this.kinds.set(topic.kind, kind);
    return () => {
      this.due.delete(call);
      if (!calls.delete(call) || calls.size || this.closed) return;
      kind.byAddress.delete(address);
      if (kind.byAddress.size) return;
      this.kinds.delete(topic.kind);
      kind.stop();
    };
  }

  /** Calls the listeners at an address, or all of the kind, once for any burst and never inside the caller. */
  wake(kind: Kind, address?: string): void {
    const byAddress = this.kinds.get(kind)?.byAddress;
    if (!byAddress) return;
    for (const calls of address === undefined ? byAddress.values() : [byAddress.get(address) ?? []]) {
      for (const call of calls) {
        if (!this.due.has(call)) setImmediate(() => this.due.delete(call) && call());
        this.due.add(call);
      }
    }
  }

  close(): void {
    this.closed = true;
    for (const { stop } of this.kinds.values()) stop();
    this.kinds.clear();
    this.due.clear();
  }
}
