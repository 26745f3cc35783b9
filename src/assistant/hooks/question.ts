const eitherCase = (words: string): string =>
  words
    .split(" ")
    .map((word) => `[${word.charAt(0).toUpperCase()}${word.charAt(0)}]${word.slice(1)}`)
    .join("|");

/**
 * Tells a question from a mistyped command, in the syntax that POSIX, PCRE and JavaScript share.
 * Words such as `is` and `can` are one key from `ls` and `cat`, so they need more of a sentence after them.
 */
export const QUESTION_PATTERN = [
  `^(${eitherCase("how why what whats where when explain please")}) [^-]`,
  `^(${eitherCase("is are can could does did should would will show tell give i my")}) [A-Za-z]+ [^-]`,
  "^[A-Za-z]+ [A-Za-z]+ [^-]*[A-Za-z ][?]$",
].join("|");
