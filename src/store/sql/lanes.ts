/** Runs the operations of each lane in the order of their calls, however long one of them takes. */
export class Lanes {
  private readonly last = new Map<string, Promise<unknown>>();

  join<Result>(lane: string, operation: () => Promise<Result>): Promise<Result> {
    const result = this.last.get(lane)?.then(operation) ?? operation();
    const leave = (): void => {
      if (this.last.get(lane) === done) this.last.delete(lane);
    };
    const done = result.then(leave, leave);
    this.last.set(lane, done);
    return result;
  }
}
