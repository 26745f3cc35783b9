// What every adapter must do alike, through its real SDK.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { resolveModel } from "../../src/model/resolve.js";
import { freePort } from "../support/loopback.js";
import { startModel } from "../support/model-server.js";
import { inOrder, KEYS, until } from "../support/scene.js";
import {
  failureOf,
  ndjson,
  refusal,
  request,
  resultOf,
  sse,
  user,
  variablesFor,
  wired,
  wireServer,
} from "./support.js";

async function scripted(name, script) {
  const server = await startModel(Array.isArray(script) ? inOrder(script) : script);
  onTestFinished(() => server.close());
  return { ...server, model: await resolveModel(name, { variables: variablesFor(server.url) }) };
}

describe.each(["local", "gpt4o", "claude3sonnet", "gemini-pro"])("%s", (name) => {
  test("streams text, reads calls and usage, and only ever appends", async () => {
    const { model, requests } = await scripted(name, [{ text: "héllo 🙂", commands: ["ls", "pwd"] }, "true", "id"]);
    const messages = [user("go")];
    const heard = [];
    const replies = [];
    for (let turn = 0; turn < 3; turn++) {
      const reply = await model.complete(request({ messages, cacheKey: "k", onText: (text) => heard.push(text) }));
      const stored = JSON.parse(JSON.stringify(reply.message));
      messages.push(stored, ...stored.calls.map((call) => resultOf(call, `result ${turn}`)));
      replies.push(reply);
    }
    const { input, output } = requests[0].usage;
    expect(replies[0]).toMatchObject({ stop: "end", usage: { inputTokens: input, outputTokens: output } });
    expect(replies[0].message.calls.map((call) => call.input.command)).toEqual(["ls", "pwd"]);
    expect([replies[0].message.text, heard.join("")]).toEqual(["héllo 🙂", "héllo 🙂"]);
    expect(requests[0]).toMatchObject({ maxOutputTokens: 500, text: "SYSTEM\ngo" });
    expect(requests[1].latest).toBe("result 0\nresult 0");
    for (const turn of [1, 2]) expect(requests[turn].prompt).toContain(requests[turn - 1].prompt.slice(0, -1));
  });

  test("reports a cut-off call, and can go on after it", async () => {
    const { model, requests } = await scripted(name, [{ command: "rm -rf build", cutOff: true }]);
    const { stop, message } = await model.complete(request());
    expect([stop, message.native]).toEqual(["length", undefined]);
    await model.complete(request({ messages: [user("go"), message, resultOf(message.calls[0], "cut off")] }));
    expect(requests[1].latest).toBe("cut off");
  });

  test("keeps the tool but forbids it", async () => {
    const { model, requests } = await scripted(name, []);
    expect((await model.complete(request({ toolChoice: "none" }))).message.text).toBe("SIDE-CALL-ANSWER");
    expect(requests[0].body.tools).toHaveLength(1);
  });

  test("takes another model's history, empty messages and a run of user messages", async () => {
    const { model, requests } = await scripted(name, []);
    const call = { id: "functions.shell:0", name: "shell", input: { command: "FOREIGN-CALL" } };
    const foreign = { role: "assistant", text: "", calls: [call], native: { model: "x/y", items: ["FOREIGN-ITEM"] } };
    const empty = { role: "assistant", text: "\n", calls: [] };
    const messages = [user("a"), foreign, resultOf(call, ""), empty, user("b"), user("c \ud83d")];
    await model.complete(request({ messages }));
    expect(requests[0].prompt).toContain("FOREIGN-CALL");
    expect(requests[0].prompt).not.toContain("FOREIGN-ITEM");
    expect(requests[0].text).toBe("SYSTEM\na\n(empty)\n(empty)\nb\n\nc \ufffd");
    await model.complete(request({ messages, tool: undefined }));
    expect(requests[1].text).toContain("```bash\nFOREIGN-CALL\n```");
  });
});

const OPENINGS = {
  local: sse({ choices: [{ delta: { content: "so" } }] }),
  gpt4o: sse({ type: "response.output_text.delta", delta: "so" }),
  claude3sonnet: sse(
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "so" } },
  ),
  "gemini-pro": sse({ candidates: [{ content: { parts: [{ text: "so" }] } }] }),
  "ollama/small": ndjson({ message: { content: "so" } }),
};
const CREDENTIALS = {
  local: {},
  gpt4o: { authorization: `Bearer ${KEYS.OPENAI_API_KEY}` },
  claude3sonnet: { "x-api-key": KEYS.ANTHROPIC_API_KEY },
  "gemini-pro": { "x-goog-api-key": KEYS.GOOGLE_API_KEY },
  "ollama/small": {},
};

describe.each(Object.entries(OPENINGS))("faults on %s", (name, opening) => {
  const BROKEN = { kind: "transient", details: { mayBeBilled: true } };

  test.each([
    ["ends early", opening],
    ["is empty", ""],
    ["is garbled", `${opening}event: message_delta\ndata: {"a\n\n`],
    ["is reset", (response) => response.write(opening, () => response.destroy())],
    ["never starts", (response) => response.destroy()],
  ])("a stream that %s is broken, and may be billed", async (_, reply) => {
    const { model, requests } = await wired(name, [reply]);
    expect(await failureOf(model.complete(request()))).toMatchObject(BROKEN);
    expect(requests).toHaveLength(1);
  });

  test("an HTTP error is free, is not retried here, and carries Retry-After", async () => {
    const { model, requests } = await wired(name, [refusal(503, { error: "timed out" }, { "retry-after": "7" })]);
    const failure = await failureOf(model.complete(request()));
    expect(failure).toMatchObject({ kind: "transient", details: { mayBeBilled: false, retryAfterMs: 7000 } });
    expect(requests).toHaveLength(1);
  });

  test("a refused connection is free, and names the variable", async () => {
    const model = await resolveModel(name, { variables: variablesFor(`http://127.0.0.1:${await freePort()}`) });
    const failure = await failureOf(model.complete(request()));
    expect(failure).toMatchObject({ kind: "transient", details: { mayBeBilled: false } });
    expect(failure.message).toMatch(/ECONNREFUSED.*(_URL|OLLAMA_HOST)/);
  });

  test.each(["before", "during"])("cancelling %s the reply gives the reason and hangs up", async (when) => {
    const controller = new AbortController();
    const reason = new Error("cancelled");
    const cancel = () => controller.abort(reason);
    const { model, requests } = await wired(name, [when === "before" ? cancel : (response) => response.write(opening)]);
    expect(await failureOf(model.complete(request({ signal: controller.signal, onText: cancel })))).toBe(reason);
    await until(() => requests[0].socket.destroyed, "the connection closed");
  });

  test("a redirect to another origin is not followed", async () => {
    const other = await wireServer([opening]);
    const { model } = await wired(name, [refusal(307, "", { location: `${other.url}/v1/responses` })]);
    const failure = await failureOf(model.complete(request()));
    expect([failure.kind, other.requests]).toEqual(["rejected", []]);
    expect(failure.message).toMatch(/redirect/);
  });

  test("sends its own key and nothing that an SDK finds in the environment", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const names = "OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID ANTHROPIC_AUTH_TOKEN GEMINI_API_KEY";
    for (const variable of names.split(" ")) vi.stubEnv(variable, "AMBIENT");
    for (const maker of ["OPENAI", "ANTHROPIC"]) vi.stubEnv(`${maker}_CUSTOM_HEADERS`, "x-gateway-key: AMBIENT");
    const { model, requests } = await wired(name, [opening]);
    await failureOf(model.complete(request()));
    const { headers, url } = requests[0];
    expect(JSON.stringify([headers, url])).not.toMatch(/AMBIENT|placeholder/);
    expect(Object.fromEntries(Object.entries(headers).filter(([key]) => /auth|key/.test(key)))).toEqual(
      CREDENTIALS[name],
    );
  });
});
