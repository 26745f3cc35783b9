import { looksSecret, MASK, Masker } from "../base/secrets.js";

/** grep follows each with a code that erases the rest of the line. */
const COLOUR = /\x1b\[[\d;:]{0,64}m(\x1b\[K)?/g;
const VALUE = String.raw`(?<value>"[^"\n]{1,4096}"|'[^'\n]{1,4096}'|["']?(?:\\.|[^\s"';&|\\]){1,4096})`;
const NAME = String.raw`(?<name>[A-Za-z_][\w.-]{0,80})`;
const LATER_IN_COMMAND = String.raw`\b[^\n;|]{0,500}?\s`;

/** Each finds a `value`. With a `name`, it is a secret only if the name says so. Every repeat has a bound. */
const PATTERNS = [
  String.raw`(?<![\w.])${NAME}(?:=|[ \t]{1,40}:?=[ \t]{1,40})(?=${VALUE})`,
  String.raw`(?<![\w-])--${NAME} (?!-)${VALUE}`,
  String.raw`\b(?:set(?: -[\w-]{1,12}){0,4}|setenv|ENV) (?://\S{1,200}:_)?${NAME} ${VALUE}`,
  // JSON, object literals, hashes and calls such as define('DB_PASSWORD', '…').
  String.raw`(?:["']|[{,] ?)${NAME}["']? ?(?::|=>) {0,40}(?=["'])${VALUE}`,
  String.raw`\(["']${NAME}["'], ?(?=["'])${VALUE}`,
  String.raw`<${NAME}>(?<value>[^<\n]{1,4096})</`,
  // YAML and headers. An error such as `passwd: no such user` has more words.
  String.raw`(?:^[ \t<>-]{0,40}|["'])${NAME}:[ \t]{1,40}${VALUE}(?=["']|[ \t]{1,80}#|[ \t,]{0,80}\r?$)`,
  String.raw`\b[Cc]ookie: (?<value>[\w.-]{1,80}=[^"'\n]{1,4096})`,
  // A number and a slash are a port and a path.
  String.raw`://[^/\s:@[]{0,256}:(?!\d{1,5}/)(?<value>[^/\s]{1,1024}|[^@\s]{1,1024})@`,
  String.raw`\bhttps?://(?<value>[\w-]{20,512})@`,
  String.raw`\b(?:[Aa]uthorization: (?:[A-Za-z]{1,12} )?|Bearer )(?<value>[\w.~+/=-]{8,4096})`,
  // `-p` also begins options such as `-print0` and `-p8080:80`, so after other programs it takes more than letters.
  String.raw`(?<= )-p(?!rint|[\d.]{1,15}[:,-]|[\d./~=$-]{1,40}(?:\s|$)|[/.~=$-])(?=[^\s;|&]{6})(?=[a-z]{0,80}[A-Z\d!@#%^*])${VALUE}`,
  String.raw`\b(?:mysql\w{0,8}|mariadb[\w-]{0,8}|7z[az]?|(?:un)?rar)${LATER_IN_COMMAND}-p${VALUE}`,
  String.raw`\b(?:sshpass|mongo\w{0,8}|login)(?:${LATER_IN_COMMAND}|\s)-p ?${VALUE}`,
  String.raw`\bredis-cli${LATER_IN_COMMAND}-a ${VALUE}`,
  String.raw`\b(?:un)?zip(?:${LATER_IN_COMMAND}|\s)-P ?${VALUE}`,
  String.raw`\s-(?:pass(?:in|out|word)?) pass:${VALUE}`,
  String.raw`\b(?:echo(?: -n)?|printf(?: %s)?) ${VALUE} ?\|[^\n;|]{0,500}?(?:sudo -S|--password-stdin|--with-token|chpasswd)`,
  String.raw`\b(?:identified by|IDENTIFIED BY|password|PASSWORD) (?=')${VALUE}`,
  String.raw`\blogin \S{1,256} password ${VALUE}`,
  String.raw`\bcurl${LATER_IN_COMMAND}(?:-u ?|--user[ =])["']?[^\s:]{0,256}:${VALUE}`,
  String.raw`(?<![\w-])(?<value>(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_(?=[A-Za-z\d]{30})|pypi-(?=Ag)|AIza|A[KS]IA)[\w-]{16,512})`,
  String.raw`(?<![\w-])(?<value>eyJ[\w-]{8,4096}\.[\w-]{8,8192}\.[\w-]{8,4096})`,
  String.raw`PRIVATE KEY(?: BLOCK)?-----(?<value>(?:[^-]|-(?!-)){16,16384})`,
];
/** A variable's name or a switch is no secret, and often is the very cause of an error. */
const HARMLESS = /^(\$\{?[A-Za-z_]\w*\}?|\$\(.*|true|false|yes|no|none|null)$/i;
const HOLDS_PATH = /(FILE|PATH|DIR|SOCK)$/i;
/** A shorter secret is masked only where it is given, since it would match ordinary text. */
const SHORTEST_REPEATED = 4;

interface Found {
  start: number;
  value: string;
}

function isSecretName(name: string): boolean {
  const plain = name.replace(/[.-]/g, "_");
  return looksSecret(plain) && !HOLDS_PATH.test(plain);
}

function secretsShownIn(text: string): Found[] {
  const found: Found[] = [];
  for (const pattern of PATTERNS) {
    for (const { groups: { name, value = "" } = {}, indices } of text.matchAll(new RegExp(pattern, "dgm"))) {
      const bare = value.replace(/^["']|["']$/g, "");
      if (!bare || HARMLESS.test(bare) || (name !== undefined && !isSecretName(name))) continue;
      found.push({ start: (indices?.groups?.value?.[0] ?? 0) + value.indexOf(bare), value: bare });
    }
  }
  return found.sort((a, b) => a.start - b.start);
}

/** The runner's masking, and besides it the secrets that give themselves away by how they are written. */
export class TextMasker {
  private readonly typed: Masker;

  /** A secret in any of `commands` is masked wherever else it appears. */
  constructor(
    readonly known: Masker,
    commands: string[],
  ) {
    const values = commands.flatMap(secretsShownIn).flatMap(({ value }) => [value, value.replace(/\\(.)/g, "$1")]);
    this.typed = new Masker(values.filter((value) => value.length >= SHORTEST_REPEATED));
  }

  /** Also removes colour codes, which can split a secret. */
  mask(raw: string): string {
    const text = this.known.mask(raw.replace(COLOUR, ""));
    let masked = "";
    let done = 0;
    for (const { start, value } of secretsShownIn(text)) {
      if (start >= done) masked += text.slice(done, start) + MASK;
      done = Math.max(done, start + value.length);
    }
    return this.typed.mask(masked + text.slice(done));
  }
}
