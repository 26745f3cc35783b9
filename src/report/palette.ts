import { Chalk } from "chalk";
import { printable } from "../base/text.js";

type Paint = (text: string) => string;

/** Each also makes its text safe for the terminal, so nothing from a model or a command reaches it raw. */
export interface Palette {
  model: Paint;
  context: Paint;
  debug: Paint;
  error: Paint;
  aside: Paint;
}

/** Node's own test honours NO_COLOR, FORCE_COLOR and TERM. */
export function paletteFor(stream: NodeJS.WriteStream): Palette {
  const chalk = new Chalk({ level: stream.isTTY && stream.hasColors() ? 1 : 0 });
  const safely =
    (paint: Paint): Paint =>
    (text) =>
      paint(printable(text));
  return {
    model: safely(chalk.magenta),
    context: safely(chalk.white),
    debug: safely(chalk.green),
    error: safely(chalk.red),
    aside: safely(chalk.dim),
  };
}
