import { shellQuote } from "./text.js";
import type { Variables } from "./variables.js";

const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(TOKEN|KEY)S?\d*($|_)|_PWD?$|(^|_)(PASS|PAT|AUTH|AUTHORIZATION|BEARER|JWT|CREDS|DSN|COOKIE|WEBHOOK)\d*($|_)|CONNECTION_?STRING|(DATABASE|DB)_UR[LI]/i;
/** A password before the host, or a token in place of the user. */
const URL_PASSWORD = /^[a-z][\w+.-]*:\/\/(?:[^/\s:@]*:([^/\s]+)|([\w-]{20,}))@/i;
const URL_PARAMETER = /(?<=[?&;][\w-]{0,20}(?:password|token|key|secret)=)[^&;#\s]+/gi;
const DATABASE_URL = /^(jdbc:)?(postgres(ql)?|mysql|mariadb|mongodb|mssql|sqlserver)[\w+]*:\/\//i;
/** Shorter values are placeholders such as `xxx` and `ollama`; masking those would garble ordinary text. */
const SHORTEST_SECRET = 12;
/** How much text on either side of a cut may belong to a secret that lies across it. */
export const LONGEST_SECRET = 16_384;

/** A shorter start of a secret gives little away, and may well be ordinary text. */
export const TELLING_START = 8;
const CUT_MARK = "…";

export const MASK = "[secret]";

const holdsSecret = (name: string, value: string): boolean => SECRET_NAME.test(name) || URL_PASSWORD.test(value);

/** A database's address can be a way in, even where it holds nothing to mask. */
export function looksSecret(name: string, value = ""): boolean {
  return holdsSecret(name, value) || DATABASE_URL.test(value);
}

/** The values to mask among these variables. */
export function secretsIn(variables: Variables): string[] {
  return Object.entries(variables)
    .flatMap(([name, value = ""]) => {
      // Such as SSH_AUTH_SOCK and GOOGLE_APPLICATION_CREDENTIALS: where a secret is kept is no secret.
      const isPath = /^(\/[\w.-]+){2,}$/.test(value) && /SOCK|FILE|PATH|DIR|CREDENTIALS|PWD/i.test(name);
      const parameters = value.match(URL_PARAMETER) ?? [];
      if (isPath || !holdsSecret(name, value)) return parameters;
      // A terminal changes line ends, so a key of several lines is masked line by line.
      const lines = value.split("\n").map((line) => line.trim().replace(/^(Bearer|Basic|Token) +/i, ""));
      return [...lines, ...parameters, URL_PASSWORD.exec(value)?.slice(1).join("") ?? ""];
    })
    .filter((value) => value.length >= SHORTEST_SECRET);
}

export interface MaskingStream {
  /** The masked bytes. An ending that may be the start of a secret is held back. */
  push(chunk: Buffer): Buffer;
  /** What was held back. */
  flush(): Buffer;
}

/** As it is, and as JSON, `export`, `set -x` and a URL spell it. */
function spellingsOf(secret: string): string[] {
  return [
    secret,
    JSON.stringify(secret).slice(1, -1),
    secret.replace(/["$`\\]/g, "\\$&"),
    shellQuote(secret).slice(1, -1),
    encodeURIComponent(secret.toWellFormed()),
  ];
}

/** Replaces known secret values with `MASK`. */
export class Masker {
  private readonly secrets: string[];

  constructor(private readonly values: string[]) {
    this.secrets = [...new Set(values.flatMap(spellingsOf))].sort((a, b) => b.length - a.length);
  }

  /** A masker that knows these secrets too. */
  with(secrets: string[]): Masker {
    return new Masker([...this.values, ...secrets]);
  }

  mask(text: string): string {
    const whole = this.secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
    return whole.includes(CUT_MARK) ? this.secrets.reduce(maskCutShort, whole) : whole;
  }

  /** A copy of JSON-like data with every string masked. */
  maskData<Data>(data: Data): Data {
    if (typeof data === "string") return this.mask(data) as Data;
    if (typeof data !== "object" || data === null || this.secrets.length === 0) return data;
    if (Array.isArray(data)) return data.map((item: unknown) => this.maskData(item)) as Data;
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, this.maskData(value)])) as Data;
  }

  /** Masks bytes however they are split into chunks. */
  stream(): MaskingStream {
    const secrets = this.secrets.map((secret) => Buffer.from(secret));
    let held: Buffer = Buffer.alloc(0);
    const flush = (): Buffer => {
      const rest = maskBytes(held, secrets);
      held = Buffer.alloc(0);
      return rest;
    };
    const push = (chunk: Buffer): Buffer => {
      const bytes = held.length ? Buffer.concat([held, chunk]) : chunk;
      const end = settledLength(bytes, secrets);
      held = Buffer.from(bytes.subarray(end));
      return maskBytes(bytes.subarray(0, end), secrets);
    };
    return { push, flush };
  }
}

/** A title or a label may have been shortened in the middle of a secret. */
function maskCutShort(text: string, secret: string): string {
  const start = secret.slice(0, TELLING_START);
  if (!text.includes(start)) return text;
  const pieces = text.split(CUT_MARK);
  const masked = pieces.slice(0, -1).map((piece) => {
    let at = piece.indexOf(start, piece.length - secret.length);
    while (at >= 0 && !secret.startsWith(piece.slice(at))) at = piece.indexOf(start, at + 1);
    return at < 0 ? piece : piece.slice(0, at) + MASK;
  });
  return [...masked, pieces.at(-1)].join(CUT_MARK);
}

function maskBytes(bytes: Buffer, secrets: Buffer[]): Buffer {
  return secrets.reduce((masked, secret) => {
    if (!masked.includes(secret)) return masked;
    return Buffer.from(masked.toString("latin1").replaceAll(secret.toString("latin1"), MASK), "latin1");
  }, bytes);
}

/** How many of `bytes` can be masked now: the cut falls inside no secret, whole or begun. */
function settledLength(bytes: Buffer, secrets: Buffer[]): number {
  let end = bytes.length;
  for (const secret of secrets) {
    for (let start = Math.max(0, end - secret.length + 1); start < end; start++) {
      if (bytes[start] !== secret[0]) continue;
      const length = Math.min(secret.length, bytes.length - start);
      if (bytes.compare(secret, 0, length, start, start + length) === 0) end = start;
    }
  }
  return end;
}
