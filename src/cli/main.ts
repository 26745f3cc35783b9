import { Command, CommanderError } from "commander";
import { codeOf, EXIT_CODES, messageOf, NaisysError } from "../base/errors.js";
import { defineAssistantCommands } from "./assistant/define.js";
import { defineHostCommands } from "./hosts/define.js";
import { definePlanCommand } from "./plan/define.js";
import { defineRunCommands } from "./run/define.js";
import { defineSetupCommands } from "./setup/define.js";
import { defineSteeringCommands } from "./steer/define.js";
import { defineViewCommands } from "./view/define.js";

declare const NAISYS_VERSION: string;

const EXIT_AFTER_SIGPIPE = 141;
const READER_GONE = ["EPIPE", "ECONNRESET"];

const program = new Command("naisys")
  .description("Lets a language model operate a real Linux shell, within a spend limit that cannot be passed.")
  .version(NAISYS_VERSION)
  .helpCommand(true)
  .showHelpAfterError("`naisys --help` lists the commands, and `naisys <command> --help` explains one.")
  .exitOverride();

// Each `define.ts` holds only names and options, and imports its code when it runs, so that every start is quick.
for (const define of [
  defineRunCommands,
  defineSetupCommands,
  defineViewCommands,
  defineSteeringCommands,
  definePlanCommand,
  defineAssistantCommands,
  defineHostCommands,
]) {
  define(program);
}

// Whoever was reading, such as `head` or a closed terminal, has gone. The shells end with this process.
process.stderr.on("error", () => process.exit(EXIT_AFTER_SIGPIPE));
process.stdout.on("error", (error) => {
  if (process.stdout.isTTY || READER_GONE.includes(codeOf(error) ?? "")) process.exit(EXIT_AFTER_SIGPIPE);
  process.stderr.write(`naisys: Cannot write the output (${messageOf(error)}). Send it elsewhere.\n`);
  process.exit(EXIT_CODES.failed);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode && EXIT_CODES.usage;
  } else {
    const { paletteFor } = await import("../report/palette.js");
    process.stderr.write(`${paletteFor(process.stderr).error(`naisys: ${messageOf(error)}`)}\n`);
    process.exitCode = error instanceof NaisysError ? error.exitCode : EXIT_CODES.failed;
  }
}
