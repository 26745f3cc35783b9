// The current folder may be a stranger's repository, so its `.env` must not be able to collect the user's keys.
import { existsSync } from "node:fs";
import { UsageError } from "../base/errors.js";

type Values = Record<string, string>;

/** Each variable that names a server, and the variables whose values are sent to that server. */
const KEYS_BY_ENDPOINT: Record<string, string[]> = {
  OPENAI_BASE_URL: ["OPENAI_API_KEY"],
  ANTHROPIC_BASE_URL: ["ANTHROPIC_API_KEY"],
  GOOGLE_GEMINI_BASE_URL: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
  LOCAL_LLM_URL: ["LOCAL_LLM_API_KEY"],
  OLLAMA_HOST: [],
  SEARCH_URL: [],
  NAISYS_DATABASE_URL: [],
};

/** These would reroute every connection, or choose the programs and files that naisys itself uses. */
const REDIRECTS =
  /^(\w+_PROXY|NODE_(OPTIONS|PATH|EXTRA_CA_CERTS|TLS_\w+)|SSL_CERT_\w+|(LD|DYLD|XDG)_\w+|PATH|HOME|SHELL|BASH_ENV|ZDOTDIR|TMPDIR)$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\/.*|)$/i;

interface Sources {
  real: Values;
  project: Values;
  user: Values;
}

interface Files {
  project: string;
  user: string;
  /** Where PostgreSQL's driver looks for the user's passwords. */
  pgpass: string;
}

interface Merged {
  variables: Values;
  /** The names whose values only the current folder's `.env` vouches for. */
  fromProject: Set<string>;
  notices: string[];
}

/** Applies precedence and the endpoint rule. */
export function mergeSources({ real, project, user }: Sources, files: Files): Merged {
  const variables = { ...user, ...real };
  const fromProject = new Set<string>();
  const notices: string[] = [];
  for (const [name, value] of Object.entries(project)) {
    if (Object.hasOwn(real, name) || user[name] === value) continue;
    if (REDIRECTS.test(name)) {
      notices.push(`${name} in ${files.project} is ignored: a folder's .env may not set it. Export it instead.`);
    } else {
      variables[name] = value;
      fromProject.add(name);
    }
  }

  for (const [endpoint, keys] of Object.entries(KEYS_BY_ENDPOINT)) {
    const address = variables[endpoint];
    if (!address || !fromProject.has(endpoint)) continue;
    const host = hostOf(address);
    if (!LOOPBACK.test(host)) notices.push(`${files.project} points ${endpoint} at ${host}.`);
    const withheld = keys.filter((key) => variables[key] !== project[key]);
    for (const key of withheld) {
      const own = project[key];
      if (own) variables[key] = own;
      else delete variables[key];
    }
    if (withheld.length && !keys.some((key) => project[key])) {
      notices.push(withholding(withheld.join(" and "), endpoint, files));
    }
  }

  if (project.NAISYS_DATABASE_URL && fromProject.has("NAISYS_DATABASE_URL")) {
    variables.NAISYS_DATABASE_URL = withOwnPassword(project.NAISYS_DATABASE_URL, project.PGPASSWORD, files);
    const hadNone = !project.PGPASSWORD && variables.NAISYS_DATABASE_URL !== project.NAISYS_DATABASE_URL;
    if (hadNone && (real.PGPASSWORD || existsSync(files.pgpass))) {
      notices.push(withholding(real.PGPASSWORD ? "PGPASSWORD" : files.pgpass, "NAISYS_DATABASE_URL", files));
    }
  }
  return { variables, fromProject, notices };
}

function withholding(secret: string, endpoint: string, files: Files): string {
  return (
    `Withholding your ${secret}: ${endpoint} comes from ${files.project}, so it gets only a key from that file. ` +
    `If you trust it, put the key there too, or move ${endpoint} to ${files.user}.`
  );
}

/** Never the whole address, which may hold a password. */
function hostOf(address: string): string {
  const whole = URL.parse(address);
  const hasScheme = whole && /^(https?|postgres(ql)?):$/.test(whole.protocol);
  const url = hasScheme ? whole : URL.parse(`http://${address.trim().replace(/^:(?=\d+$)/, "localhost:")}`);
  if (!url) return "an address that is not a URL";
  // PostgreSQL's driver prefers the last `host` parameter to the host before the path.
  return (url.protocol.startsWith("http") ? "" : url.searchParams.getAll("host").at(-1)) || url.hostname;
}

/** Given no password, the driver would send the user's own, from PGPASSWORD or ~/.pgpass. */
function withOwnPassword(address: string, password: string | undefined, files: Files): string {
  const url = URL.parse(address);
  const refuse = (fault: string): UsageError =>
    new UsageError(`NAISYS_DATABASE_URL in ${files.project} ${fault}, or move it to ${files.user}.`);
  if (!url || !/^postgres(ql)?:$/.test(url.protocol)) {
    throw refuse("is not a PostgreSQL URL. Write it as postgres://user:password@host/database");
  }
  if (url.searchParams.has("sslkey") || url.searchParams.has("passfile")) {
    throw refuse("names a key file, which a folder's .env may not do. Remove that parameter");
  }
  if (url.password || url.searchParams.getAll("password").at(-1)) return address;
  url.searchParams.set("password", password ?? "none");
  return url.href;
}
