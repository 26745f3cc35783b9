/** What to undo when a command or an agent ends. */
export class Cleanups {
  private readonly steps: (() => unknown)[] = [];

  add(...steps: (() => unknown)[]): void {
    this.steps.push(...steps);
  }

  /** Last in, first out. One that fails does not keep the rest from running, or the process could never end. */
  async run(): Promise<void> {
    const step = this.steps.pop();
    if (!step) return;
    try {
      await step();
    } finally {
      await this.run();
    }
  }
}
