/** Keeps the writes for each agent in the order of their calls, however long one waits for the database. */
export class Turns {
  private readonly last = new Map<string, Promise<unknown>>();

  take<Result>(key: string, write: () => Promise<Result>): Promise<Result> {
    const result = this.last.get(key)?.then(write) ?? write();
    const leave = (): void => {
      if (this.last.get(key) === done) this.last.delete(key);
    };
    const done = result.then(leave, leave);
    this.last.set(key, done);
    return result;
  }
}
