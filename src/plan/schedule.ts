import { isOpen } from "./graph.js";
import type { StructuredTool } from "./tool.js";
import type { StepRecord } from "./types.js";

/** Says whose turn it is among the open steps, at a cost that is linear in the plan. */
export class Schedule {
  /** In the order in which their turns came. */
  private readonly ready = new Set<StepRecord>();
  private readonly waitCounts = new Map<StepRecord, number>();
  private readonly waiters = new Map<string, StepRecord[]>();

  constructor(steps: readonly StepRecord[], tools: readonly StructuredTool[]) {
    const sequential = new Set(tools.filter((tool) => tool.sequential).map((tool) => tool.name));
    // A step that waits for a whole group stands for that group from then on.
    let earlier: string[] = [];
    let queue: string[] = [];
    let lastAlone: string[] = [];
    for (const step of steps.filter(isOpen)) {
      let awaited = step.needs;
      // Judgement that does not say what it rests on may rest on anything before it.
      if (step.input === undefined && step.after === undefined) [awaited, earlier] = [earlier, []];
      earlier.push(step.id);
      if (step.tool === undefined ? sequential.size > 0 : sequential.has(step.tool)) {
        awaited = awaited.concat(step.independent ? lastAlone : queue);
        if (!step.independent) [queue, lastAlone] = [[], [step.id]];
        queue.push(step.id);
      }
      this.add(step, awaited);
    }
  }

  take(): StepRecord | undefined {
    const [step] = this.ready;
    if (step) this.ready.delete(step);
    return step;
  }

  /** The step is done, or has failed. */
  close(step: StepRecord): void {
    for (const waiter of this.waiters.get(step.id) ?? [])
      this.setWaitCount(waiter, (this.waitCounts.get(waiter) ?? 0) - 1);
  }

  private add(step: StepRecord, awaited: string[]): void {
    const open = [...new Set(awaited)].filter((id) => this.waiters.has(id));
    for (const id of open) this.waiters.get(id)?.push(step);
    this.waiters.set(step.id, []);
    this.setWaitCount(step, open.length);
  }

  private setWaitCount(step: StepRecord, count: number): void {
    this.waitCounts.set(step, count);
    if (count === 0) this.ready.add(step);
  }
}
