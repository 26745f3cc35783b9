import { expect, test } from "vitest";
import { KEYS } from "../support/scene.js";
import { CHAT_OK, failureOf, ndjson, refusal, request, sse, wired } from "./support.js";

const failing = async (name, reply, settings?) =>
  failureOf((await wired(name, [reply], settings)).model.complete(request()));
const quota = (quotaId) => ({ details: [{ violations: [{ quotaId }] }, { retryDelay: "12.5s" }] });

test.each([
  ["gpt4o", 401, { message: "bad" }, "account", /Check OPENAI_API_KEY/],
  ["gpt4o", 429, { code: "insufficient_quota" }, "account", /Add credit.*OPENAI_API_KEY/],
  ["gpt4o", 429, { message: "Too many tokens; exceeds context of your tier" }, "transient", /429/],
  ["gpt4o", 400, { code: "context_length_exceeded" }, "overflow", /tokenMax/],
  ["gpt4o", 404, { message: "no such model" }, "rejected", /no such model.*OPENAI_BASE_URL/],
  ["gpt4o", 408, {}, "transient", /408/],
  ["gpt4o", 409, {}, "transient", /409/],
  ["claude3opus", 402, {}, "account", /Add credit.*ANTHROPIC_API_KEY/],
  ["claude3opus", 429, { details: { error_code: "enforced_spend_limit_reached" } }, "account", /Add credit/],
  ["claude3opus", 400, { message: "prompt is too long: 9 tokens > 8" }, "overflow", /too long/],
  ["claude3opus", 529, { type: "overloaded_error" }, "transient", /529/],
  ["gemini-pro", 400, { details: [{ reason: "API_KEY_INVALID" }] }, "account", /Check GOOGLE_API_KEY/],
  ["gemini-pro", 429, quota("RequestsPerDayPerProject"), "account", /quota/],
  ["gemini-pro", 429, quota("RequestsPerMinute"), "transient", /429/],
  ["gemini-pro", 400, { message: "The input token count (9) exceeds the maximum" }, "overflow", /tokenMax/],
  ["local", 401, "no", "account", /LOCAL_LLM_API_KEY/],
  ["local", 400, { message: "This model's maximum context length is 8 tokens" }, "overflow", /tokenMax/],
  ["local", 500, { message: "tools param requires --jinja flag" }, "noTools", /commandFormat/],
  ["local", 404, { message: "No endpoints found that support tool use" }, "noTools", /commandFormat/],
  ["local", 422, { message: "unprocessable" }, "rejected", /unprocessable/],
  ["ollama/small", 404, "model not found", "rejected", /ollama pull small/],
])("%s: %i %j is %s", async (name, status, error, kind, words) => {
  const failure = await failing(name, refusal(status, { error }));
  expect(failure).toMatchObject({ kind, details: { mayBeBilled: false } });
  expect(failure.message).toMatch(words);
});

test.each([
  ["local", sse({ error: { code: 502, message: "upstream" } }), "transient", true],
  ["local", sse({ error: { code: 400, type: "exceed_context_size_error" } }), "overflow", false],
  ["gpt4o", sse({ type: "response.failed", response: { error: { code: "server_error" } } }), "transient", true],
  ["gpt4o", sse({ type: "error", code: "context_length_exceeded", message: "long" }), "overflow", false],
  ["gpt4o", sse({ type: "error", error: { code: "insufficient_quota" } }), "account", false],
  ["claude3opus", sse({ type: "error", error: { type: "overloaded_error" } }), "transient", true],
  ["gemini-pro", sse({ error: { code: 400, message: "bad" } }), "rejected", true],
  ["ollama/small", ndjson({ error: "the runner stopped" }), "transient", true],
])("%s: %j inside the stream is %s", async (name, body, kind, mayBeBilled) => {
  expect(await failing(name, body)).toMatchObject({ kind, details: { mayBeBilled } });
});

test("the wait is read in each of its forms", async () => {
  const wait = async (headers, body = {}) => (await failing("local", refusal(429, body, headers))).details.retryAfterMs;
  expect(await wait({ "retry-after-ms": "250", "retry-after": "1" })).toBe(250);
  expect(await wait({ "retry-after": new Date(Date.now() + 3_600_000).toUTCString() })).toBeGreaterThan(3_000_000);
  expect(await wait({}, { error: quota("PerMinute") })).toBe(12_500);
  expect(await wait({ "retry-after": "soon" })).toBeUndefined();
});

test("a message is one short line, with no key and no control characters", async () => {
  const message = `Wrong key ${KEYS.OPENAI_API_KEY}\n\x1b[2J${"x".repeat(1e6)}`;
  const failure = await failing("gpt4o", refusal(401, message));
  expect(failure.message).toMatch(/^[^\n\x1b]{1,400}$/);
  expect(failure.message).toContain("Wrong key [secret]");
});

test("the variable that holds the key is the one named", async () => {
  const variables = { GOOGLE_API_KEY: " ", GEMINI_API_KEY: "gemini-test-0001" };
  expect((await failing("gemini-pro", refusal(403, {}), { variables })).message).toMatch(/GEMINI_API_KEY/);
});

test.each([
  [400, "unknown field", 2],
  [500, "failed to parse grammar", 2],
  [429, "See our site for more information", 1],
])("a schema refused with %i %s makes %i requests", async (status, error, count) => {
  const { model, requests } = await wired("local", [refusal(status, { error }), CHAT_OK]);
  await model.complete(request({ jsonSchema: { type: "object" } })).catch(() => {});
  expect(requests.map(({ body }) => "response_format" in body)).toEqual([true, false].slice(0, count));
});

test("a refused reasoningEffort is dropped for good, and said once", async () => {
  const notices = [];
  const replies = [refusal(400, { error: "unknown field reasoning_effort" }), CHAT_OK];
  const { model, requests } = await wired("local", replies, { onNotice: (text) => notices.push(text) });
  for (let turn = 0; turn < 2; turn++) await model.complete(request({ reasoningEffort: "low" }));
  expect(requests.map(({ body }) => body.reasoning_effort)).toEqual(["low", undefined, undefined]);
  expect(notices).toHaveLength(1);
});
