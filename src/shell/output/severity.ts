/**
 * What a line says of itself. `error` is in the form of a diagnostic, `trouble` only uses such words, and `fine`
 * reports a success, whatever words the name of the test or file may hold.
 */
export type Severity = "error" | "trouble" | "warning" | "plain" | "fine";

const anyOf = (flags: string, ...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map((pattern) => pattern.source).join("|"), flags);

const FINE = anyOf(
  "",
  /^\W{0,8}(?:[✓✔√]|ok\b|PASS(?:ED)?\b|OK\b|RUN\b|Subtest:)/,
  /(?:\.\.\.|\s\s) ?(?:ok|OK|Passed)\b|\sPASSED\b/,
  /^\s*(?:\[[\d/% ]+\] )?(?:Compiling|Building|Checking|Download(?:ing|ed)|Unpacking|Setting up) \S+(?: \S+){0,3}$/,
);
const ERROR = anyOf(
  "",
  /(?:^|[:\])-] +|^\[)(?:[Ff]atal )?(?:[Ee]rror|[Ff]atal|panic)(?: ?\[?[A-Z]+\d+\]?)?[:\]]/,
  /(?<![\w./"'-])(?:ERROR|ERR!|FATAL|PANIC|SEVERE|CRIT(?:ICAL)?|EMERG|FAIL(?:ED|URES?)?)(?![\w./=,;)-])/,
  /^(?:Caused by: |Exception in thread .*? |Uncaught )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)/,
  /^(?:E {2,}|E: |npm error |Traceback \(most|\s*not ok\b|\s*[✗✘×✖✕●] |\S+: \*\*\* )/,
  /\[(?:error|crit|alert|emerg)\]|\b(?:level|severity)"?[=:] ?"?(?:error|fatal|ERROR|FATAL)/,
  /panicked at|Segmentation fault|core dumped|undefined reference to|: (?:command )?not found$/,
  /: (?:No such file or directory|Permission denied|No space left on device)$/,
);
const TROUBLE = anyOf(
  "i",
  /(?<![\w./-])(?:errors?|fail(?:ed|ures?|s|ing)?|fatal|exception|panic|abort(?:ed|ing)?|crash(?:ed)?)(?![\w/-]|\.\w)/,
  /(?<![\w./=-])(?:cannot|can't|could ?n[o']t|unable to|denied|refused|timed out|not found|no such|out of memory|killed)(?![\w/-]|\.\w)/,
  /(?<![\w./-])(?:corrupt(?:ed)?|deadlock|conflict|unhandled|segfault|exceeded|rejected)(?![\w/-]|\.\w)/,
  /(?:" |\bstatus(?:_?code)?"?[=: ]+|\| )5\d\d\b/,
);
const NO_TROUBLE = /\b(?:0|no|without) (?:errors?|fail\w+)|\b(?:errors?|fail\w+)"?[=:] ?(?:0|null|false|none)\b/gi;
const WARNING = /(?<![\w./-])(?:warn(?:ing)?|deprecated)(?![\w./-])|^W: |[a-z]Warning: /i;

/** A compiler's note or its quotation of the source, whose words are not news. */
export const EXCERPT = /^\s*\d+ \| |^\s+\| +[~^]|^\S+:\d+: (?:note:|  )/;

export function severityOf(line: string): Severity {
  if (EXCERPT.test(line)) return "plain";
  if (FINE.test(line) && !/\bFAIL|\bERROR\b/.test(line)) return "fine";
  if (ERROR.test(line)) return "error";
  if (WARNING.test(line)) return "warning";
  return TROUBLE.test(line) && TROUBLE.test(line.replace(NO_TROUBLE, "")) ? "trouble" : "plain";
}

/** Several times cheaper than `severityOf`, for floods in which no two lines are alike. */
const HINT = /err|fa[it]|panic|except|crit|severe|not |no s|denied|refus|unable|timed|kill|fault|trace|[✗✘×✖✕]/i;

export function mayBeTrouble(line: string): boolean {
  return HINT.test(line) && ["error", "trouble"].includes(severityOf(line));
}
