import type { IncomingHttpHeaders } from "node:http";
import { messageOf } from "../base/errors.js";
import { MASK } from "../base/secrets.js";
import { oneLine, parseObject, printable } from "../base/text.js";
import type { Endpoint } from "./endpoint.js";
import { ConnectFailure, HttpFailure } from "./http/send.js";
import { type FailureKind, ModelError } from "./types.js";

/** An error that the server reported inside a successful response. The SDKs' own errors have this shape too. */
export class StreamFailure extends Error {
  constructor(readonly error: unknown) {
    super("error in the stream");
  }
}

/** What a server said of a failure, in whichever form it said it. */
interface Complaint {
  status?: number;
  message: string;
  /** All of it, codes and details included. */
  raw: string;
}

const OUT_OF_CREDIT =
  /insufficient_quota|spend_limit|billing_(error|hard_limit|not_active)|credit balance is too low|"quotaId":"[^"]*PerDay/;
const BAD_KEY = /API_KEY_INVALID|invalid_api_key|authentication_error/;
// Only OpenAI and llama-server give overflow a code; the others have only their words.
const OVERFLOW =
  /context_length_exceeded|exceed_context_size|request_too_large|prompt is too long|input token count.*exceeds|maximum context length|exceeds? (the )?(available |model's )?(max\w* )?context|context (length|window|size) (has been |is )?exceeded|greater than the context length|longer than the (context|maximum model) length/i;
const NO_TOOLS = /not support (tool|function)|tools? param requires|enable-auto-tool-choice|that support tool use/i;
const INVALID_REQUEST = /invalid_request|invalid_prompt|INVALID_ARGUMENT|policy/;
const UNTRUSTED_CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;

function complaintOf(error: unknown): Complaint | undefined {
  const isHttp = error instanceof HttpFailure;
  const reported = isHttp ? (parseObject(error.body) ?? error.body) : (error as Partial<StreamFailure> | null)?.error;
  if (reported === undefined) return undefined;
  const body = reported as { error?: unknown } | null;
  const inner = body?.error ?? body;
  const { message, detail, code } = Object(inner) as Record<string, unknown>;
  const words = message ?? detail ?? inner;
  return {
    status: isHttp ? error.status : typeof code === "number" && code >= 400 && code < 600 ? code : undefined,
    message: typeof words === "string" ? words : JSON.stringify(words),
    raw: JSON.stringify(reported),
  };
}

function kindOf({ status, raw }: Complaint): FailureKind {
  if (status === 401 || status === 402 || status === 403) return "account";
  if (OUT_OF_CREDIT.test(raw) || BAD_KEY.test(raw)) return "account";
  if (status === 429) return "transient";
  if (status === 413 || OVERFLOW.test(raw)) return "overflow";
  if (NO_TOOLS.test(raw)) return "noTools";
  if (status === undefined) return INVALID_REQUEST.test(raw) ? "rejected" : "transient";
  return status === 408 || status === 409 || (status >= 500 && status !== 501) ? "transient" : "rejected";
}

function remedyFor(kind: FailureKind, { status = 0, raw }: Complaint, name: string, endpoint: Endpoint): string {
  const { provider, keyVariable, urlVariable } = endpoint;
  if (kind === "account") {
    if (!keyVariable) return "Run `ollama signin`.";
    const isEmpty = status === 402 || OUT_OF_CREDIT.test(raw);
    return isEmpty ? `Add credit or quota to the account of ${keyVariable}.` : `Check ${keyVariable}.`;
  }
  if (kind === "overflow") return "Lower tokenMax or replyTokenMax, or give the server a larger context.";
  if (kind === "noTools") return "Use commandFormat: text, or a model with tool calling.";
  if (status >= 300 && status < 400) return `This redirect is not followed: set ${urlVariable} to the final address.`;
  if (status >= 200 && status < 300) return `Set ${urlVariable} to the address of the API.`;
  if (status !== 404 && status !== 405) return "";
  const pull = `Run \`ollama pull ${name.slice(name.indexOf("/") + 1)}\`, or check`;
  return `${provider === "ollama" ? pull : "Check the model's name and"} ${urlVariable}.`;
}

function retryAfterMs(headers: IncomingHttpHeaders, raw: string): number | undefined {
  const after = headers["retry-after"];
  const waits = [
    Number(headers["retry-after-ms"]),
    Number(after) * 1000,
    Date.parse(after ?? "") - Date.now(),
    Number(/"retryDelay":"([\d.]+)s"/.exec(raw)?.[1]) * 1000,
  ];
  return waits.find((ms) => ms >= 0);
}

function unreachable(cause: string, name: string, { url, urlVariable, provider, isPrivate }: Endpoint): ModelError {
  const failure = (kind: FailureKind, remedy: string): ModelError =>
    new ModelError(`Cannot reach ${name} at ${url.origin} (${cause}). ${remedy}.`, kind, { mayBeBilled: false });
  if (cause === "EPROTO") return failure("rejected", `Check whether ${urlVariable} should start with http://`);
  if (UNTRUSTED_CERTIFICATE.test(cause)) {
    return failure("rejected", `Check ${urlVariable}, or name the server's certificate in NODE_EXTRA_CA_CERTS`);
  }
  if (!isPrivate) return failure("transient", `Check the network and ${urlVariable}`);
  const start = provider === "ollama" ? "Run `ollama serve`" : "Start the server";
  return failure("transient", `${start}, or check ${urlVariable}`);
}

/** Words any failure of a call to `name`, and judges whether it may be retried and whether it may be billed. */
export function toModelError(error: unknown, name: string, endpoint: Endpoint): ModelError {
  const { url, key } = endpoint;
  // Servers quote the key that they reject.
  const safe = (text: string): string =>
    printable(oneLine(key && key.length >= 8 ? text.replaceAll(key, MASK) : text, 300)).replace(/\.$/, "");
  if (error instanceof ConnectFailure) return unreachable(error.message, name, endpoint);
  const complaint = complaintOf(error);
  if (!complaint) {
    const message = `The reply of ${name} from ${url.origin} broke off (${safe(messageOf(error))}).`;
    return new ModelError(message, "transient", { mayBeBilled: true });
  }
  const kind = kindOf(complaint);
  const isHttp = error instanceof HttpFailure;
  const what = `${name} ${isHttp ? `answered ${error.status}` : "failed"}`;
  const words = safe(complaint.message) || "no reason given";
  return new ModelError(`${what}: ${words}. ${remedyFor(kind, complaint, name, endpoint)}`.trim(), kind, {
    // A request refused as a whole is free, even where the refusal comes inside a stream.
    mayBeBilled: !isHttp && (kind === "transient" || kind === "rejected"),
    retryAfterMs: retryAfterMs(isHttp ? error.headers : {}, complaint.raw),
  });
}
