import type { Shell, ShellOptions, ShellState } from "../../shell/types.js";

export type ShellStarter = (options: Pick<ShellOptions, "builtins" | "restore">) => Promise<Shell>;

/** One lasting shell for the steps in order, and a passing copy of it for each independent step. */
export class ShellPool {
  private main?: Promise<Shell>;
  private readonly open = new Set<Shell>();

  constructor(
    private readonly start: ShellStarter,
    private readonly builtins: ShellOptions["builtins"],
    /** The folder, exports and functions that the steps so far have left. */
    public state?: ShellState,
  ) {}

  async use<Result>(independent: boolean, work: (shell: Shell) => Promise<Result>): Promise<Result> {
    const shell = await (independent ? this.add() : (this.main ??= this.add()));
    try {
      return await work(shell);
    } finally {
      if (independent) await shell.close().then(() => this.open.delete(shell));
      else this.state = shell.state;
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.open].map((shell) => shell.close()));
  }

  private async add(): Promise<Shell> {
    const shell = await this.start({ builtins: this.builtins, restore: this.state });
    this.open.add(shell);
    return shell;
  }
}
