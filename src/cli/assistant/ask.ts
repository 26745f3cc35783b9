import { saveConversation } from "../../assistant/conversation.js";
import { prepareInquiry } from "../../assistant/inquiry.js";
import { type Caller, chooseModel, NoPrivateModelError, openCaller, WINDOW_TOKENS } from "../../assistant/model.js";
import { type Answer, type Mode, type Prompt, quickMode } from "../../assistant/quick.js";
import { TerminalFiles } from "../../assistant/terminal/files.js";
import { NaisysError, UsageError } from "../../base/errors.js";
import { printable, withoutReasoning } from "../../base/text.js";
import { cliEnvironment } from "../environment.js";
import { printAside } from "../stdio.js";
import { openPrinter, suggest } from "./display.js";
import { offerModes, readPiped } from "./input.js";

/** What a shell returns for an unknown command. The hooks then carry on as they would for any other. */
const DECLINED = 127;
const INTERRUPTED = 130;
/** Shares of the model's window. */
const SHARES = { inquiry: 0.35, findings: 0.25, reply: 0.25 };

export interface AskOptions {
  deep?: boolean;
  continue?: boolean;
  model?: string;
  showContext?: boolean;
  offer?: boolean;
}

export async function ask(words: string[], options: AskOptions): Promise<void> {
  // A misspelt --show-context must not send the question.
  if (/^--[\w-]+$/.test(words[0] ?? "")) throw new UsageError(`Unknown option ${words[0]}. See naisys ask --help.`);
  const choice = options.offer ? await offerModes() : options.deep ? "deep" : "quick";
  if (!choice) return void (process.exitCode = DECLINED);

  const environment = cliEnvironment({ ignoreProjectFile: true });
  const { variables, cwd, userHome: home } = environment;
  const [model, piped] = await Promise.all([chooseModel(options.model, environment, printAside), readPiped()]);
  const window = Math.min(model?.window ?? WINDOW_TOKENS, WINDOW_TOKENS);
  const tokens = (part: keyof typeof SHARES): number => Math.floor(window * SHARES[part]);
  const files = new TerminalFiles(variables);
  const question = words.join(" ").trim();
  const continues = options.continue ?? false;
  const inquiry = await prepareInquiry({ question, piped, continues, environment, files, tokenMax: tokens("inquiry") });

  const interruption = new AbortController();
  const { signal } = interruption;
  const onProgress = (text: string): void => printAside(`· ${text}`);
  const deepOptions = { cwd, home, variables, onProgress, signal, findingsTokenMax: tokens("findings") };
  const mode =
    choice === "deep"
      ? await (await import("../../assistant/deep.js")).deepMode(inquiry, deepOptions)
      : quickMode(inquiry);
  if (options.showContext) return showPrompt(mode.firstPrompt);
  if (!model) throw new NoPrivateModelError();

  const caller = await openCaller(model, environment, printAside);
  // Stopping this way settles the call in the ledger.
  process.once("SIGINT", () => interruption.abort());
  try {
    const { text, cutOff, context } = await printAnswer(mode, caller, { signal, maxOutputTokens: tokens("reply") });
    const answer = inquiry.masker.mask(withoutReasoning(text));
    if (!answer) throw new NaisysError(`${model.name} gave no answer. Ask again, or name another model with --model.`);
    saveConversation(files, [...inquiry.earlier, { question: inquiry.question, context, answer }]);
    if (cutOff) printAside("The answer was cut off at its length limit. For the rest: naisys ask --continue");
    else await suggest(text, files);
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = INTERRUPTED;
  } finally {
    await caller.close();
  }
}

function showPrompt({ system, messages }: Prompt): void {
  const parts = [{ role: "system", text: system }, ...messages].map(({ role, text }) => `--- ${role}\n${text}\n`);
  process.stdout.write(printable(parts.join("")));
}

async function printAnswer(
  mode: Mode,
  caller: Caller,
  limits: { signal: AbortSignal; maxOutputTokens: number },
): Promise<Answer> {
  const printer = await openPrinter();
  let answer: Answer | undefined;
  try {
    answer = await mode.answer((prompt, mayShow = () => true) => {
      let reply = "";
      let showing = true;
      const restart = (): void => {
        printer.finish("");
        [reply, showing] = ["", true];
      };
      const onText = (delta: string): void => {
        reply += delta;
        showing &&= mayShow(reply);
        if (showing) printer.push(delta);
      };
      return caller.complete({ ...prompt, ...limits, onText }, restart);
    });
    return answer;
  } finally {
    printer.finish(answer?.text);
  }
}
