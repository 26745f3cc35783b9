// A scripted stand-in for a model, on loopback, in four wire formats:
// OpenAI chat completions, OpenAI responses, Anthropic messages and Gemini. (Test Ollama on the real one.)
// It is no language model: `script(request)` decides each reply, as one of
//   { command }          a call of the request's shell tool (plain text if it offers none)
//   { commands: [..] }   several calls in one reply
//   { text }             plain text
//   { status, body, headers }   an HTTP error
//   { hangUp: true }     the connection drops
// with optional `outputTokens`, `delayMs` and `cutOff` (the reply hit its length limit).
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { listenOnLoopback } from "./loopback.js";

/** Arguments for the shell tool of naisys, and of the peers that bench/ measures it against. */
const SHELL_TOOLS = {
  shell: (command) => ({ command }),
  bash: (command) => ({ command }),
  exec_command: (cmd) => ({ cmd }),
};

const TEXT_KEYS = ["text", "content", "output", "parts", "functionResponse", "response", "result", "error"];

function textOf(value) {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(textOf).filter(Boolean).join("\n");
  return value ? textOf(TEXT_KEYS.map((key) => value[key])) : "";
}

const fromModel = (item) =>
  ["assistant", "model"].includes(item.role) || ["function_call", "reasoning"].includes(item.type);

function describe(url, body) {
  const items = [body.messages ?? body.input ?? body.contents ?? []].flat();
  const system = body.system ?? body.instructions ?? body.systemInstruction;
  const tools = (body.tools ?? []).flatMap((t) => t.functionDeclarations ?? t.tools ?? t.function ?? t);
  const prompt = JSON.stringify([body.tools, system, ...items], (key, value) =>
    key === "cache_control" ? undefined : value,
  );
  const choice = body.tool_choice?.type ?? body.tool_choice ?? body.toolConfig?.functionCallingConfig?.mode;
  return {
    url,
    body,
    prompt,
    tool: /^none$/i.test(choice) ? undefined : tools.map((t) => t.name).find((name) => name in SHELL_TOOLS),
    /** Everything the model reads. */
    text: textOf([system, ...items]),
    /** What it reads after its own latest reply. */
    latest: textOf(items.slice(items.findLastIndex(fromModel) + 1)),
    inputTokens: Math.ceil(prompt.length / 4),
    maxOutputTokens:
      body.max_completion_tokens ?? body.max_tokens ?? body.max_output_tokens ?? body.generationConfig?.maxOutputTokens,
  };
}

function chat({ body }, { text, calls, usage, cutOff }) {
  const toolCalls = calls.map((call, index) => ({
    index,
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: call.json },
  }));
  const message = { role: "assistant", content: text ?? null, ...(calls.length && { tool_calls: toolCalls }) };
  const finish_reason = cutOff ? "length" : calls.length ? "tool_calls" : "stop";
  const head = { id: "chatcmpl-1", created: 1, model: body.model };
  const counts = {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
  };
  const chunk = (choices, more) => ({ ...head, object: "chat.completion.chunk", choices, ...more });
  return {
    whole: { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage: counts },
    events: [
      chunk([{ index: 0, delta: message, finish_reason: null }]),
      chunk([{ index: 0, delta: {}, finish_reason }]),
      ...(body.stream_options?.include_usage ? [chunk([], { usage: counts })] : []),
      "[DONE]",
    ],
  };
}

function itemEvents(item, output_index) {
  const event = (type, more) => ({ type: `response.${type}`, output_index, item_id: item.id, ...more });
  const part = item.content?.[0];
  const start = part
    ? [
        event("output_item.added", { item: { ...item, content: [] } }),
        event("content_part.added", { content_index: 0, part: { ...part, text: "" } }),
        event("output_text.delta", { content_index: 0, delta: part.text }),
      ]
    : [
        event("output_item.added", { item: { ...item, arguments: "" } }),
        event("function_call_arguments.delta", { delta: item.arguments }),
      ];
  return [...start, event("output_item.done", { item })];
}

function responses({ body }, { text, calls, usage, cutOff }) {
  const output = calls.map((call) => ({
    type: "function_call",
    id: `fc_${call.id}`,
    call_id: call.id,
    name: call.name,
    arguments: call.json,
    status: "completed",
  }));
  if (text !== undefined) {
    const content = [{ type: "output_text", text, annotations: [] }];
    output.unshift({ type: "message", id: "msg_1", role: "assistant", status: "completed", content });
  }
  const whole = {
    id: "resp_1",
    object: "response",
    model: body.model,
    status: cutOff ? "incomplete" : "completed",
    incomplete_details: cutOff ? { reason: "max_output_tokens" } : null,
    output,
    usage: {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.input + usage.output,
    },
  };
  const events = [
    { type: "response.created", response: { ...whole, status: "in_progress", output: [], usage: null } },
    ...output.flatMap(itemEvents),
    { type: `response.${whole.status}`, response: whole },
  ];
  return { whole, events };
}

function messages({ body }, { text, calls, usage, cutOff }) {
  const content = calls.map((call) => ({ type: "tool_use", id: call.id, name: call.name, input: call.args }));
  if (text !== undefined) content.unshift({ type: "text", text });
  const stop_reason = cutOff ? "max_tokens" : calls.length ? "tool_use" : "end_turn";
  const counts = { input_tokens: usage.input, output_tokens: usage.output };
  const whole = {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: body.model,
    content,
    stop_reason,
    usage: counts,
  };
  const block = (item, index) => {
    const [empty, delta] =
      item.type === "text"
        ? [{ text: "" }, { type: "text_delta", text: item.text }]
        : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(item.input) }];
    return [
      { type: "content_block_start", index, content_block: { ...item, ...empty } },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ];
  };
  const events = [
    {
      type: "message_start",
      message: { ...whole, content: [], stop_reason: null, usage: { ...counts, output_tokens: 1 } },
    },
    ...content.flatMap(block),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output } },
    { type: "message_stop" },
  ];
  return { whole, events };
}

function gemini(_request, { text, calls, usage, cutOff }) {
  const parts = calls.map((call) => ({
    functionCall: { name: call.name, args: call.args },
    thoughtSignature: "c2lnbmVk",
  }));
  if (text !== undefined) parts.unshift({ text });
  const whole = {
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: cutOff ? "MAX_TOKENS" : "STOP" }],
    usageMetadata: {
      promptTokenCount: usage.input,
      candidatesTokenCount: usage.output,
      totalTokenCount: usage.input + usage.output,
    },
  };
  return { whole, events: [whole] };
}

const FORMATS = [
  [/\/chat\/completions/, chat],
  [/\/responses(\?|$)/, responses],
  [/\/messages(\?|$)/, messages],
  [/generateContent/i, gemini],
];

/** Starts the server. `requests` lists what it received, with `receivedAt`, `repliedAt` and the billed `usage`. */
export async function startModel(script) {
  const requests = [];

  const server = createServer(async (incoming, outgoing) => {
    const format = FORMATS.find(([route]) => route.test(incoming.url))?.[1];
    const chunks = await incoming.toArray().catch(() => undefined);
    if (!format || !chunks || incoming.method !== "POST") return void outgoing.writeHead(404).end("{}");
    const receivedAt = performance.now();
    const request = {
      ...describe(incoming.url, JSON.parse(Buffer.concat(chunks))),
      headers: incoming.headers,
      receivedAt,
    };
    requests.push(request);

    const reply = await script(request);
    if (reply.delayMs) await sleep(reply.delayMs);
    request.repliedAt = performance.now();
    if (reply.hangUp) return void incoming.socket.destroy();
    if (reply.status) {
      outgoing.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return void outgoing.end(JSON.stringify(reply.body ?? { error: { message: "scripted failure" } }));
    }

    const commands = reply.commands ?? (reply.command === undefined ? [] : [reply.command]);
    const calls = (request.tool ? commands : []).map((command) => {
      const args = SHELL_TOOLS[request.tool](command);
      const json = JSON.stringify(args);
      return {
        id: `call_${randomUUID().slice(0, 8)}`,
        name: request.tool,
        args,
        json: reply.cutOff ? json.slice(0, -2) : json,
      };
    });
    const text = reply.text ?? (calls.length ? undefined : commands.join("\n"));
    const written = reply.outputTokens ?? Math.ceil(JSON.stringify([text, commands]).length / 4);
    request.usage = { input: request.inputTokens, output: Math.min(written, request.maxOutputTokens ?? written) };
    const { whole, events } = format(request, { text, calls, usage: request.usage, cutOff: reply.cutOff });

    const streamed = request.body.stream || /streamGenerate/.test(request.url);
    const frame = (e) =>
      `${e.type ? `event: ${e.type}\n` : ""}data: ${typeof e === "string" ? e : JSON.stringify(e)}\n\n`;
    outgoing.writeHead(200, { "content-type": streamed ? "text/event-stream" : "application/json" });
    outgoing.end(streamed ? events.map(frame).join("") : JSON.stringify(whole));
  });

  return {
    url: `http://127.0.0.1:${await listenOnLoopback(server)}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
