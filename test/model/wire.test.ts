// Each API's own form: what is sent, what is replayed, and how usage is counted.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CHAT_OK, ndjson, refusal, request, resultOf, sse, user, wired } from "./support.js";

const SCHEMA = { type: "object", properties: { ok: {} }, required: ["ok"], additionalProperties: false };
const OPTIONS = { cacheKey: "/home/someone/job", reasoningEffort: "high", jsonSchema: SCHEMA };
const USAGE = { inputTokens: 100, cachedInputTokens: 60, cacheWriteTokens: 30, outputTokens: 25 };
const LS = '{"command": "ls"}';

/** Two turns, the second with the first's reply as the journal would give it back. */
async function twoTurns(name, replies, settings?) {
  const { model, requests } = await wired(name, replies, settings);
  const reply = await model.complete(request(OPTIONS));
  const message = JSON.parse(JSON.stringify(reply.message));
  const messages = [user("go"), message, ...message.calls.map((call) => resultOf(call))];
  await model.complete(request({ messages }));
  return { model, reply, messages, requests, first: requests[0].body, second: requests[1].body };
}

const replyTo = async (name, body) => (await wired(name, [body])).model.complete(request());

describe("chat completions", () => {
  const delta = (fields) => ({ choices: [{ delta: fields }] });
  const call = (fields) => delta({ tool_calls: [fields] });
  const END = { choices: [{ delta: {}, finish_reason: "tool_calls" }] };
  const whole = (more) => call({ function: { name: "shell", arguments: LS }, ...more });

  test("options, usage and replayed reasoning", async () => {
    const prompt_tokens_details = { cached_tokens: 60, cache_write_tokens: 30 };
    const usage = { prompt_tokens: 100, completion_tokens: 5, total_tokens: 125, prompt_tokens_details };
    const thoughts = ["a", "b"].map((reasoning_content) => delta({ reasoning_content }));
    const body = sse(...thoughts, whole({ index: 0, id: "c", extra_content: { signed: 1 } }), END, { usage });
    const variables = { LOCAL_LLM_API_KEY: "own-key" };
    const { reply, first, second, requests } = await twoTurns("LOCAL/Org/Name", [body], { variables });
    expect(reply).toMatchObject({ usage: USAGE, message: { text: "" } });
    expect(requests[0].headers.authorization).toBe("Bearer own-key");
    expect(first).toMatchObject({ model: "Org/Name", max_tokens: 500, reasoning_effort: "high" });
    expect(first.response_format.json_schema.schema).toEqual(SCHEMA);
    expect(second.messages[2]).toMatchObject({
      reasoning_content: "ab",
      tool_calls: [{ extra_content: { signed: 1 } }],
    });
  });

  test.each([
    ["no ids", [whole({ index: 0 }), whole({ index: 1 })]],
    ["no indexes", [whole({ id: "a" }), whole({ id: "b" })]],
    ["one index", [whole({ id: "a", index: 0 }), whole({ id: "b", index: 0 })]],
    ["one id", [whole({ id: "a", index: 0 }), whole({ id: "a", index: 1 })]],
  ])("two calls with %s", async (_, events) => {
    const { calls } = (await replyTo("local", sse(...events, END))).message;
    expect(calls.map(({ input }) => input)).toEqual([{ command: "ls" }, { command: "ls" }]);
    expect(calls[0].id).not.toBe(calls[1].id);
  });

  test.each(['{"command": ', '"ls"', "[]", "null", ""])("arguments of %j give no input", async (json) => {
    const { message } = await replyTo(
      "local",
      sse(call({ id: "a", function: { name: "shell", arguments: json } }), END),
    );
    expect(message.calls).toEqual([{ id: "a", name: "shell" }]);
  });

  test.each([[undefined], [{ prompt_tokens: 0, completion_tokens: 0 }], [{ prompt_tokens: 9, completion_tokens: -1 }]])(
    "usage of %j is unknown, not free",
    async (usage) => expect((await replyTo("local", CHAT_OK + sse({ usage }))).usage).toBeUndefined(),
  );

  test("[DONE] ends a reply, though the connection stays open", async () => {
    const reply = await replyTo("local", (response) =>
      response.write(`${sse(delta({ content: "a" }))}data: [DONE]\n\n`),
    );
    expect(reply).toMatchObject({ stop: "end", message: { text: "a" } });
  });

  test("a refusal", async () => {
    expect((await replyTo("local", sse(delta({ refusal: "no" }), END))).stop).toBe("refusal");
  });

  test("fields that a server refuses by name are replaced, and the cap stays", async () => {
    const complaints = ["'max_tokens' is not supported with this model", "extra_forbidden: stream_options"];
    const { model, requests } = await wired("local", [...complaints.map((error) => refusal(400, { error })), CHAT_OK]);
    for (let turn = 0; turn < 2; turn++) await model.complete(request());
    expect(requests).toHaveLength(4);
    expect(requests[3].body.max_completion_tokens).toBe(500);
    expect(Object.keys(requests[3].body).join()).not.toMatch(/max_tokens|stream_options/);
  });

  test("any text and command survive any split into events and packets", async () => {
    let bytes;
    let step;
    const dribble = async (response) => {
      for (let at = 0; at < bytes.length; at += step) response.write(bytes.subarray(at, at + step));
      response.end();
    };
    const { model } = await wired("local", [dribble]);
    const pieces = fc.array(fc.string({ unit: "binary" }), { maxLength: 5 });
    const property = fc.asyncProperty(pieces, fc.nat(40), fc.integer({ min: 1, max: 99 }), async (texts, cut, size) => {
      const command = texts.join("");
      const json = JSON.stringify({ command });
      const halves = [{ name: "shell", arguments: json.slice(0, cut) }, { arguments: json.slice(cut) }];
      const calls = halves.map((part) => call({ index: 0, function: part }));
      [bytes, step] = [
        Buffer.from(`: ping\r\n\r\n${sse(...texts.map((content) => delta({ content })), ...calls, END)}`),
        size,
      ];
      expect((await model.complete(request())).message).toMatchObject({
        text: command,
        calls: [{ input: { command } }],
      });
    });
    await fc.assert(property, { numRuns: 60 });
  });
});

describe("Responses", () => {
  const items = [
    { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "SEALED" },
    { type: "function_call", id: "fc_1", call_id: "c", name: "shell", arguments: LS },
  ];
  const usage = {
    input_tokens: 100,
    input_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 },
    output_tokens: 25,
  };
  const body = (output) =>
    sse(...output.map((item) => ({ type: "response.output_item.done", item })), {
      type: "response.completed",
      response: { status: "completed", output: [], usage },
    });

  test("options, usage and replayed items", async () => {
    const { reply, first, second } = await twoTurns("gpt4o", [body(items)]);
    expect(reply.usage).toEqual(USAGE);
    expect(first).toMatchObject({
      model: "gpt-6.2-sol",
      store: false,
      include: ["reasoning.encrypted_content"],
      reasoning: { effort: "high" },
      prompt_cache_key: expect.stringMatching(/^[\da-f]{64}$/),
      text: { format: { schema: SCHEMA, strict: true } },
      tools: [{ name: "shell", strict: false }],
    });
    expect(first.prompt_cache_options).toBeUndefined();
    expect(second.input.slice(1)).toEqual([...items, { type: "function_call_output", call_id: "c", output: "done" }]);
  });

  test("a lone request writes no cache, and reasoning that led to nothing is not kept", async () => {
    const { model, requests } = await wired("gpt4o", [body(items.slice(0, 1))]);
    expect((await model.complete(request())).message.native).toBeUndefined();
    expect(requests[0].body.prompt_cache_options).toEqual({ mode: "explicit" });
  });
});

describe("Messages", () => {
  const block = (index, content_block, ...deltas) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
  ];
  const usage = { input_tokens: 10, cache_read_input_tokens: 60, cache_creation_input_tokens: 30, output_tokens: 1 };
  const body = sse(
    { type: "message_start", message: { usage } },
    ...block(
      0,
      { type: "thinking", thinking: "", signature: "" },
      { type: "thinking_delta", thinking: "hm" },
      { type: "signature_delta", signature: "SIGNED" },
    ),
    ...block(
      1,
      { type: "tool_use", id: "c", name: "shell", input: {} },
      { type: "input_json_delta", partial_json: LS },
    ),
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { input_tokens: null, output_tokens: 25 } },
  );
  const toolUse = { type: "tool_use", id: "c", name: "shell", input: { command: "ls" } };

  test("options, usage and replayed thinking", async () => {
    const { reply, first, second } = await twoTurns("claude3opus", [body]);
    expect(reply.usage).toEqual(USAGE);
    expect(first).toMatchObject({
      cache_control: { type: "ephemeral" },
      output_config: { effort: "high", format: { schema: SCHEMA } },
    });
    expect(second.cache_control).toBeUndefined();
    expect(second.messages[1].content).toEqual([{ type: "thinking", thinking: "hm", signature: "SIGNED" }, toolUse]);
  });

  test("thinking that is no longer accepted is left out from then on", async () => {
    const stale = refusal(400, { error: { message: "Invalid `signature` in `thinking` block" } });
    const { model, messages, requests } = await twoTurns("claude3opus", [body, stale, body]);
    await model.complete(request({ messages }));
    expect(requests.slice(2).map((each) => each.body.messages[1].content)).toEqual([[toolUse], [toolUse]]);
  });
});

describe("Gemini", () => {
  const chunk = (parts, finishReason?, more = {}) => ({ candidates: [{ content: { parts }, finishReason }], ...more });
  const signed = { functionCall: { id: "c", name: "shell", args: { command: "ls" } }, thoughtSignature: "c2ln" };
  const plain = { functionCall: { name: "shell", args: { command: "pwd" } } };

  test("options, usage and replayed parts", async () => {
    const usageMetadata = {
      promptTokenCount: 100,
      cachedContentTokenCount: 60,
      candidatesTokenCount: 5,
      thoughtsTokenCount: 20,
    };
    const body = sse(
      chunk([{ text: "a" }]),
      chunk([{ text: "b" }, signed, plain, { text: "" }], "STOP", { usageMetadata }),
    );
    const { reply, first, second } = await twoTurns("gemini-pro", [body]);
    expect(reply.usage).toEqual({ ...USAGE, cacheWriteTokens: 0 });
    expect(first.generationConfig).toMatchObject({
      thinkingConfig: { thinkingLevel: "HIGH" },
      responseJsonSchema: SCHEMA,
    });
    const result = { name: "shell", response: { output: "done" } };
    expect(second.contents.slice(1)).toEqual([
      { role: "model", parts: [{ text: "ab" }, signed, plain] },
      { role: "user", parts: [{ functionResponse: { id: "c", ...result } }, { functionResponse: result }] },
    ]);
  });

  test("a reply that asks to be continued is cut off, with no hidden request", async () => {
    const candidates = [
      { content: { parts: [{ text: "a" }] }, finishReason: "CONTINUATION", continuationToken: "dA==" },
    ];
    const { model, requests } = await wired("gemini-pro", [sse({ candidates })]);
    expect([(await model.complete(request())).stop, requests.length]).toEqual(["length", 1]);
  });

  test("a malformed call and a blocked prompt", async () => {
    const { message } = await replyTo("gemini-pro", sse(chunk([], "MALFORMED_FUNCTION_CALL")));
    expect(message.calls).toEqual([{ id: expect.any(String), name: "shell" }]);
    expect((await replyTo("gemini-pro", sse({ promptFeedback: { blockReason: "SAFETY" } }))).stop).toBe("refusal");
  });
});

test("Ollama: options and replayed thinking", async () => {
  const message = { thinking: "hm", tool_calls: [{ function: { name: "shell", arguments: { command: "ls" } } }] };
  const body = ndjson({ message }, { done: true, done_reason: "stop", prompt_eval_count: 9, eval_count: 4 });
  const { reply, first, second } = await twoTurns("ollama/small", [body], { contextTokens: 9000 });
  expect(reply.usage).toMatchObject({ inputTokens: 9, outputTokens: 4 });
  expect(first).toMatchObject({
    truncate: false,
    think: "high",
    format: SCHEMA,
    options: { num_ctx: 9000, num_predict: 500 },
  });
  expect(second.messages.slice(2)).toMatchObject([message, { role: "tool", tool_name: "shell" }]);
});
