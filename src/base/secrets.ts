const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(TOKEN|KEY)S?($|_)|(^|_)(PASS|PAT|AUTH|DSN|COOKIE|WEBHOOK)($|_)|DATABASE_URL/i;
const URL_PASSWORD = /^[a-z][\w+.-]*:\/\/[^/\s:@]*:([^/\s]+)@/i;
/** Shorter values are placeholders such as `xxx` and `ollama`; masking those would garble ordinary text. */
const SHORTEST_SECRET = 12;

export const MASK = "[secret]";

export function looksSecret(name: string, value = ""): boolean {
  return SECRET_NAME.test(name) || URL_PASSWORD.test(value);
}

/** The values to mask among these variables. */
export function secretsIn(variables: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(variables)
    .flatMap(([name, value = ""]) => {
      // Such as SSH_AUTH_SOCK and GOOGLE_APPLICATION_CREDENTIALS: where a secret is kept is no secret.
      const isPath = /^(\/[\w.-]+){2,}$/.test(value) && /SOCK|FILE|PATH|DIR|CREDENTIALS/i.test(name);
      if (isPath || !looksSecret(name, value)) return [];
      // A terminal changes line ends, so a key of several lines is masked line by line.
      return [...value.split(/\r?\n/), URL_PASSWORD.exec(value)?.[1] ?? ""];
    })
    .filter((value) => value.length >= SHORTEST_SECRET);
}

export interface MaskingStream {
  /** The masked bytes. An ending that may be the start of a secret is held back. */
  push(chunk: Buffer): Buffer;
  /** What was held back. */
  flush(): Buffer;
}

/** Replaces known secret values with `MASK`. */
export class Masker {
  private readonly secrets: string[];

  constructor(secrets: Iterable<string>) {
    this.secrets = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  }

  /** A masker that knows these secrets too. */
  with(secrets: string[]): Masker {
    return new Masker([...this.secrets, ...secrets]);
  }

  mask(text: string): string {
    return this.secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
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
