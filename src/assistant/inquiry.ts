import { basename } from "node:path";
import { UsageError } from "../base/errors.js";
import { oneLine } from "../base/text.js";
import { estimateTokens } from "../base/tokens.js";
import type { Environment } from "../config/types.js";
import type { Message } from "../model/types.js";
import { describeSituation } from "./context.js";
import { earlierMessages, type Exchange, readConversation } from "./conversation.js";
import { TextMasker } from "./secrets.js";
import type { TerminalFiles } from "./terminal/files.js";
import { withOutputs } from "./terminal/outputs.js";
import { type CommandRecord, parseRecords, usersCommands } from "./terminal/records.js";
import { captureScreen } from "./terminal/screen.js";

/** Ctrl-C, a closed pipe and Ctrl-Z end a command without its having failed. */
const NOT_FAILURES = [0, 130, 141, 148];

export interface Asking {
  /** May be empty. */
  question: string;
  piped: string;
  continues: boolean;
  environment: Environment;
  files: TerminalFiles;
  /** For the terminal, the question and the earlier exchanges together. */
  tokenMax: number;
}

/** A question with all that goes with it, masked. */
export interface Inquiry {
  question: string;
  context: string;
  earlier: Exchange[];
  earlierMessages: Message[];
  /** What the user wrote themselves, unmasked. It is never sent. */
  usersWords: string;
  masker: TextMasker;
}

function impliedQuestion(
  { piped, continues, files }: Asking,
  failure: CommandRecord | undefined,
  masker: TextMasker,
): string {
  if (piped) return "Explain the piped input. If it shows a failure, how do I fix it?";
  if (continues) return "Go on, given what has happened since.";
  if (failure) {
    const asked = failure.status ? `Why did this fail with exit ${failure.status}` : "Did this fail";
    return `${asked}, and how do I fix it? ${oneLine(masker.mask(failure.command), 200)}`;
  }
  throw new UsageError(
    files.hooked
      ? "No recent command in this terminal failed. Ask a question: naisys ask how do I …"
      : "This shell has no hooks, so its last failure is unknown. Ask a question, pipe the output in,\nor add the hooks: naisys shell-init --install",
  );
}

export async function prepareInquiry(asking: Asking): Promise<Inquiry> {
  const { piped, continues, environment, files } = asking;
  const { variables, cwd } = environment;
  const earlier = continues ? readConversation(files) : [];
  if (continues && !earlier.length) {
    throw new UsageError("There is no earlier answer in this terminal. Ask without --continue.");
  }

  const records = files.hooked ? parseRecords(files.read("commands")) : [];
  const screen = files.hooked ? await captureScreen(variables) : undefined;
  const all = screen === undefined ? records : withOutputs(records, screen, { question: asking.question, cwd });
  const commands = usersCommands(all);
  const failure = commands.findLast(({ status }) => status === undefined || !NOT_FAILURES.includes(status));
  const masker = new TextMasker(environment.masker, [
    asking.question,
    ...[...records, ...commands].map(({ command }) => command),
  ]);

  const question = masker.mask(asking.question) || impliedQuestion(asking, failure, masker);
  const tokensLeft = asking.tokenMax - estimateTokens(question);
  if (tokensLeft < asking.tokenMax / 4) {
    throw new UsageError("The question is too long for the model. Pipe long text in, and it is cut to fit.");
  }
  const shell = (files.hooked && variables.NAISYS_TERMINAL_SHELL) || basename(variables.SHELL ?? "sh");
  const focus = asking.question || continues ? commands.at(-1) : failure;
  const context = await describeSituation(
    { cwd, shell, commands, focus, piped },
    masker,
    tokensLeft / (continues ? 2 : 1),
  );
  const written = [...earlier.map((exchange) => exchange.question), ...commands.map(({ command }) => command)];
  return {
    question,
    context,
    earlier,
    earlierMessages: earlierMessages(earlier, tokensLeft - estimateTokens(context)),
    usersWords: [asking.question, ...written.reverse()].join("\n"),
    masker,
  };
}
