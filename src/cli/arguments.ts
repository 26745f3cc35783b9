import { InvalidArgumentError } from "commander";

const positive =
  (pattern: RegExp, what: string) =>
  (text: string): number => {
    if (!pattern.test(text) || Number(text) <= 0) throw new InvalidArgumentError(`Give ${what} above 0.`);
    return Number(text);
  };

export const wholeNumber = positive(/^\d+$/, "a whole number");

export const positiveNumber = positive(/^\d*\.?\d+$/, "a number");
