// The tools of `naisys plan`.
import * as z from "zod/mini";
import { NaisysError } from "../../base/errors.js";
import { MASK } from "../../base/secrets.js";
import DESCRIPTION from "../prompts/shell.md";
import { referencesIn, type Results } from "../references.js";
import { StructuredTool } from "../tool.js";
import { insertResults } from "./insert.js";
import type { CommandRunner } from "./runner.js";

const COMMAND = z.object({ command: z.string().check(z.minLength(1, "must not be empty")) });
const NOTHING = z.object({});
/** How the shell ends output that it has shortened. */
const CUT_NOTICE = /^\[(\d+ of \d+ lines left out|long lines cut).*\]$/m;

export class ShellTool extends StructuredTool<typeof COMMAND> {
  constructor(runner: CommandRunner) {
    super({
      name: "shell",
      description: DESCRIPTION.trim(),
      schema: COMMAND,
      sequential: true,
      func: ({ command }, context) => runner.run(command, context),
    });
  }

  protected override fill(text: string, results: Results): string {
    const cut = referencesIn(text).find(({ id }) => CUT_NOTICE.test(results.get(id) ?? ""));
    if (cut)
      throw new NaisysError(`Not run: only a part of {{${cut.id}}} was kept. Run that command again in a new step.`);
    const command = insertResults(text, results);
    if (command.includes(MASK)) {
      throw new NaisysError(
        `Not run: ${MASK} stands for a value that was masked. Use the variable or file that holds it.`,
      );
    }
    return command;
  }
}

/** Lets a plan look first and decide the rest afterwards. */
export class ReplanTool extends StructuredTool<typeof NOTHING> {
  constructor() {
    super({
      name: "replan",
      description: "Shows you the results so far, to write the rest of the plan. End with it when you must look first.",
      schema: NOTHING,
      sequential: true,
      requiresReview: true,
      func: () => "Write the rest of the plan from here.",
    });
  }
}
