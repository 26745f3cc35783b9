import { AnswerPrinter } from "../../assistant/answer/printer.js";
import type { TerminalFiles } from "../../assistant/terminal/files.js";
import { printAside } from "../stdio.js";

/** Styled for a terminal, and as the model wrote it for a pipe. */
export async function openPrinter(): Promise<AnswerPrinter> {
  const write = (text: string): void => void process.stdout.write(text);
  if (!process.stdout.isTTY) return new AnswerPrinter(write, () => (text) => text);
  const [{ Chalk }, { MarkdownStream }] = await Promise.all([
    import("chalk"),
    import("../../assistant/answer/markdown.js"),
  ]);
  const chalk = new Chalk(process.env.NO_COLOR ? { level: 0 } : {});
  return new AnswerPrinter(write, () => {
    const stream = new MarkdownStream(chalk);
    return (text) => stream.push(text);
  });
}

/** Warns of the answer's command if need be, and leaves it for the hooks to put on the user's line. */
export async function suggest(answer: string, files: TerminalFiles): Promise<void> {
  if (!/```|~~~/.test(answer)) return;
  const [{ suggestedCommand }, { dangerOf }] = await Promise.all([
    import("../../assistant/answer/suggestion.js"),
    import("../../assistant/answer/danger.js"),
  ]);
  const command = suggestedCommand(answer);
  if (!command) return;
  const danger = dangerOf(command);
  if (danger) printAside(`Warning: the suggested command ${danger}. Read it before you run it.`);
  if (files.hooked && process.stdout.isTTY) files.write("suggestion", command);
}
