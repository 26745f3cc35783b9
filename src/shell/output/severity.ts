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
  /^\S+:\d+: \w+(?:Error|Exception)$/,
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
  /[=:] ?nan\b/,
);
/** Where a C++ compiler names the user's own line, in an error that it reports from deep inside a library. */
const INSTANTIATION = /(?:required from|requested) here$/;
const HTTP_STATUS =
  /\b[1-5]\d\d\b(?<=(?:" |\bstatus(?:_?code)?"?[=: ]+|\| |\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S{1,400} +)...)/i;
const NO_TROUBLE = /\b(?:0|no|without) (?:errors?|fail\w+)|\b(?:errors?|fail\w+)"?[=:] ?(?:0|null|false|none)\b/gi;
const WARNING = /(?<![\w./-])(?:warn(?:ing)?|deprecated)(?![\w./-])|^W: |[a-z]Warning: /i;

/** A compiler's note or its quotation of the source, whose words are not news. */
export const EXCERPT = /^\s*\d+ \| |^\s+\| +[~^]|^\S+:\d+: (?:note:|  )|^In file included from /;

export const httpStatusIn = (line: string): string | undefined => HTTP_STATUS.exec(line)?.[0];

export function severityOf(line: string): Severity {
  if (INSTANTIATION.test(line)) return "trouble";
  if (EXCERPT.test(line)) return "plain";
  if (FINE.test(line) && !/\bFAIL|\bERROR\b/.test(line)) return "fine";
  if (ERROR.test(line)) return "error";
  if (WARNING.test(line)) return "warning";
  if (httpStatusIn(line)?.startsWith("5")) return "trouble";
  return findTrouble(line) >= 0 ? "trouble" : "plain";
}

/** Where the first alarming word is, or -1. */
export function findTrouble(text: string): number {
  return TROUBLE.test(text) ? text.replace(NO_TROUBLE, (words) => " ".repeat(words.length)).search(TROUBLE) : -1;
}

/** Some of each error and trouble above. It is cheaper than `severityOf`, for floods in which no two lines are alike. */
const HINT = anyOf(
  "i",
  /err|fa[it]|panic|exce[pe]|crit|severe|emerg|alert|abort|crash|corrupt|deadl|confl|unhandl|reject|nan\b/,
  /n[o']t |no s|denied|refus|unable|timed|kill|fault|trace|memory|dumped|undefined/,
  /[✗✘×✖✕●]|^E[ :]|\*\*\*|[ =:]5\d\d\b/,
);

export function mayBeTrouble(line: string): boolean {
  return HINT.test(line) && ["error", "trouble"].includes(severityOf(line));
}
